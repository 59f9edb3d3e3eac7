// The predictor of a fit on the grid: a row takes after the site that stands for it, or else after
// the nearest. It holds data alone, so no tuned constant can change what a saved one predicts.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "dynaclust/rows/cell_tree.hpp"
#include "dynaclust/runner.hpp"

namespace dynaclust {

class SiteMap {
 public:
  static constexpr std::int32_t kNoCell = 32767;

  // An entry for each site.
  struct Table {
    std::vector<Point> points;         // As placed.
    std::vector<std::int32_t> depths;  // Of the cell that it stands for, or kNoCell.
    std::vector<std::int32_t> basins, rivals;
    std::vector<float> levels, rival_shares;
    std::vector<float> reaches;  // The level of a new row fades over this distance from the site.
  };

  // With `noise`, a row beyond its site's reach has no basin. Throws if the sizes disagree.
  SiteMap(Frame frame, Table table, bool noise);

  // Writes each row's basin and level and, if there is room, the site that it takes after. A row
  // that is noise or not finite has the basin -1.
  template <typename Coordinate>
  void place(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> levels,
             const Runner& runner, Span<std::int32_t> sites = {}) const;

  const Frame& frame() const { return frame_; }
  const Table& table() const { return table_; }
  bool noise() const { return noise_; }

 private:
  std::int32_t site_at(const Point& point) const;
  std::pair<double, std::int32_t> nearest(const Point& point) const;

  Frame frame_;
  Table table_;
  bool noise_;
  CellTree cells_;
  std::vector<std::int32_t> site_of_cell_;
  std::vector<std::int32_t> by_hash_;  // An open hash table of the sites that are rows.

  // A k-d tree, laid out in place. It is made when the first new row comes.
  struct Branch {
    Point point;
    std::int32_t site, axis;
  };
  mutable std::once_flag planted_;
  mutable std::vector<Branch> branches_;
};

}  // namespace dynaclust
