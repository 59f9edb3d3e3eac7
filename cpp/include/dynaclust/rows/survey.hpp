// One pass over the rows. What it gathers adds up exactly, so the rows may come in any order, in
// any chunks and to any number of copies of the survey, provided that sums of weights are exact.
#pragma once

#include <optional>
#include <vector>

#include "dynaclust/rows/cell_tree.hpp"
#include "dynaclust/runner.hpp"

namespace dynaclust {

class Survey {
 public:
  // The slot of a leaf whose rows are kept. Slots from 0 up are lattices of counts.
  static constexpr std::int32_t kKeepRows = -2;

  // Takes a census of the rows, or only of those within `limits`.
  explicit Survey(std::optional<Box> limits = {}) : limits_(limits) {}
  // Counts or keeps the rows of each leaf, as its slot says. The tree must be indexed.
  Survey(Frame frame, CellTree tree);

  template <typename Coordinate>
  void add(const Rows<Coordinate>& rows, const Runner& runner);

  // As plain numbers, from which another process makes an empty copy.
  std::vector<double> plan() const;
  static Survey planned(Span<const double> plan);
  // What has been gathered, for another copy of the survey to absorb.
  std::vector<double> findings() const;
  void absorb(Span<const double> findings);

  const Census& census() const { return census_; }
  const double* counts(std::int32_t slot) const { return &counts_[slot * CellTree::kCells]; }
  // As placed, in no order. Some copies may not have been folded yet.
  std::vector<Site>& kept() { return kept_; }

 private:
  template <int kColumns, typename Coordinate>
  void take_census(const Rows<Coordinate>& rows, const Runner& runner);
  template <typename Coordinate>
  void count(const Rows<Coordinate>& rows, const Runner& runner);
  void keep(const std::vector<Site>& sites);

  std::optional<Box> limits_;
  Census census_;
  Frame frame_;
  std::optional<CellTree> tree_;
  std::vector<double> counts_;
  std::vector<Site> kept_;
  std::size_t fold_at_ = 1 << 21;  // Copies must not fill the memory.
};

}  // namespace dynaclust
