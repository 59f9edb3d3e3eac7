// One pass over the rows. What it gathers adds up exactly, so the rows may come in any order, in
// any chunks and to any number of copies of the survey, provided that sums of weights are exact.
#pragma once

#include <vector>

#include "dynaclust/predict/atlas.hpp"
#include "dynaclust/rows/census.hpp"

namespace dynaclust {

class Survey {
 public:
  // The "basins" of `routes` are the groups to be surveyed; with no patches, all rows are group 0.
  // Their floors must be below zero.
  // Given a lattice for each group it counts the weight at each node, and otherwise takes a census.
  Survey(Atlas routes, std::vector<Lattice> lattices);

  template <typename Coordinate>
  void add(const Rows<Coordinate>& rows, const Runner& runner);

  // What has been gathered, for another copy of the survey to absorb.
  std::vector<double> findings() const;
  void absorb(Span<const double> findings);

  // Counted by a census of all the rows, which is a fit's first pass. Other surveys give 0.
  double rows_not_finite() const;

  const Atlas& routes() const { return routes_; }
  const std::vector<Lattice>& lattices() const { return lattices_; }
  const Census& census(std::size_t group) const { return censuses_[group]; }
  Span<const double> counts(std::size_t group) const {
    return {counts_.data() + first_node_[group], lattices_[group].size()};
  }

 private:
  template <int kColumns, typename Coordinate>
  void take_census(const Rows<Coordinate>& rows, const Runner& runner);
  template <int kColumns, typename Coordinate>
  void find_nodes(const Rows<Coordinate>& rows, std::size_t begin, std::size_t end,
                  std::int32_t* nodes) const;
  template <int kColumns, typename Coordinate>
  void count(const Rows<Coordinate>& rows, const Runner& runner);

  Atlas routes_;
  std::vector<Lattice> lattices_;
  std::vector<Census> censuses_;
  std::vector<std::size_t> first_node_;
  std::vector<double> counts_;
};

}  // namespace dynaclust
