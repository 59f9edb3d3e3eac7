#include "dynaclust/predict/site_map.hpp"

#include "rows/columns.hpp"

namespace dynaclust {
namespace {

constexpr std::int32_t kNoSite = -1;
constexpr std::ptrdiff_t kTwig = 8;  // So few sites are searched one by one.

// It holds every site, and the whole leaf around each cell.
Cube root_of(const Frame& frame, const SiteMap::Table& table) {
  Box box;
  for (const Point& point : table.points) {
    constexpr double kFar = Frame::kFarthest * 2;
    if (!Box{{-kFar, -kFar, -kFar}, {kFar, kFar, kFar}}.holds(point))
      require(false, "a site is out of bounds");
    box.include(point);
  }
  Cube root = Cube::around(box, frame.dimensions);
  for (const std::int32_t depth : table.depths) {
    if (depth != SiteMap::kNoCell && (depth < -56 || depth > 56))
      require(false, "a cell is out of bounds");
    while (depth - CellTree::kCellBits / frame.dimensions < root.depth)
      root = root.doubled(frame.dimensions);
  }
  return root;
}

template <typename Branch>
void plant(Branch* begin, Branch* end) {
  if (end - begin <= kTwig) return;
  Box box;
  for (const Branch* branch = begin; branch != end; ++branch) box.include(branch->point);
  int axis = 0;
  while (box.side(axis) < box.longest_side()) ++axis;
  Branch* const middle = begin + (end - begin) / 2;
  std::nth_element(begin, middle, end,
                   [&](const Branch& a, const Branch& b) { return a.point[axis] < b.point[axis]; });
  middle->axis = axis;
  plant(begin, middle);
  plant(middle + 1, end);
}

// `gaps` is how far the point lies outside these branches' box, along each axis.
template <typename Branch>
void look_among(const Branch* begin, const Branch* end, const Point& point, Point gaps,
                std::pair<double, std::int32_t>& best) {
  const auto try_out = [&](const Branch& branch) {
    best = std::min(best, {squared_distance(branch.point, point), branch.site});
  };
  while (end - begin > kTwig) {
    const Branch* const middle = begin + (end - begin) / 2;
    const double gap = point[middle->axis] - middle->point[middle->axis];
    gap < 0 ? look_among(begin, middle, point, gaps, best)
            : look_among(middle + 1, end, point, gaps, best);
    gaps[middle->axis] = gap;
    if (squared_distance(gaps, {}) > best.first) return;
    try_out(*middle);
    gap < 0 ? begin = middle + 1 : end = middle;
  }
  std::for_each(begin, end, try_out);
}

}  // namespace

SiteMap::SiteMap(Frame frame, Table table, bool noise)
    : frame_(std::move(frame)),
      table_(std::move(table)),
      noise_(noise),
      cells_(root_of(frame_, table_), frame_.dimensions) {
  const std::size_t count = table_.points.size();
  require(std::all_of(table_.reaches.begin(), table_.reaches.end(),
                      [](float reach) { return reach > 0; }),
          "a site's reach must be positive");
  for (const std::size_t size :
       {table_.depths.size(), table_.basins.size(), table_.rivals.size(), table_.levels.size(),
        table_.rival_shares.size(), table_.reaches.size()}) {
    require(size == count && count > 0, "the sites' arrays differ in size, or are empty");
  }

  std::size_t slots = 2;
  const std::size_t exact = std::count(table_.depths.begin(), table_.depths.end(), kNoCell);
  while (slots < 2 * exact) slots *= 2;
  by_hash_.assign(slots, kNoSite);
  for (std::int32_t site = 0; site < static_cast<std::int32_t>(count); ++site) {
    const Point& point = table_.points[site];
    if (table_.depths[site] == kNoCell) {
      std::size_t slot = hash_of(point) >> 24;
      while (by_hash_[slot & (slots - 1)] != kNoSite) ++slot;
      by_hash_[slot & (slots - 1)] = site;
      continue;
    }
    const std::int32_t leaf = cells_.grow_to(point, table_.depths[site] - cells_.cell_depth());
    if (cells_.slot(leaf) == CellTree::kUnused) {
      cells_.slot(leaf) = static_cast<std::int32_t>(site_of_cell_.size());
      site_of_cell_.resize(site_of_cell_.size() + CellTree::kCells, kNoSite);
    }
    site_of_cell_[cells_.slot(leaf) + std::max(cells_.cell_at(cells_[leaf], point), 0)] = site;
  }
  cells_.index();
}

inline std::int32_t SiteMap::site_at(const Point& point) const {
  for (std::size_t slot = hash_of(point) >> 24;; ++slot) {
    const std::int32_t site = by_hash_[slot & (by_hash_.size() - 1)];
    if (site == kNoSite || table_.points[site] == point) return site;
  }
}

std::pair<double, std::int32_t> SiteMap::nearest(const Point& point) const {
  std::call_once(planted_, [&] {
    for (const Point& site : table_.points) {
      branches_.push_back({site, static_cast<std::int32_t>(branches_.size()), 0});
    }
    plant(branches_.data(), branches_.data() + branches_.size());
  });
  std::pair<double, std::int32_t> best{Box::kFar, 0};
  look_among(branches_.data(), branches_.data() + branches_.size(), point, {}, best);
  return best;
}

template <typename Coordinate>
void SiteMap::place(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> levels,
                    const Runner& runner, Span<std::int32_t> sites) const {
  const auto visit = [&](std::size_t row, std::int32_t site, std::int32_t basin, float level) {
    basins[row] = basin, levels[row] = level;
    if (!sites.empty()) sites[row] = site;
  };
  runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    CellTree::Batch batch;
    for (std::size_t first = begin; first < end; first += batch.size) {
      cells_.locate(frame_, rows, first, end, batch);
      for (std::size_t at = 0; at < batch.size; ++at) {
        const bool in_cell = (batch.slots[at] | batch.cells[at]) >= 0;
        const std::int32_t own =
            in_cell ? site_of_cell_[batch.slots[at] + batch.cells[at]] : site_at(batch.points[at]);
        if (!batch.finite[at]) {
          visit(first + at, 0, kNoSite, 0.0f);
        } else if (own != kNoSite) {
          visit(first + at, own, table_.basins[own], table_.levels[own]);
        } else {
          const auto [squared, site] = nearest(batch.points[at]);
          const double out = squared / (double{table_.reaches[site]} * table_.reaches[site]);
          visit(first + at, site, noise_ && out > 1 ? kNoSite : table_.basins[site],
                static_cast<float>(table_.levels[site] / ((1 + out) * (1 + out))));
        }
      }
    }
  });
}

template void SiteMap::place(const Rows<float>&, Span<std::int32_t>, Span<float>, const Runner&,
                             Span<std::int32_t>) const;
template void SiteMap::place(const Rows<double>&, Span<std::int32_t>, Span<float>, const Runner&,
                             Span<std::int32_t>) const;

}  // namespace dynaclust
