// Morton's order, to any depth: keys hold a few halvings, and runs of one key are keyed again.
#include "base/sorting.hpp"
#include "rows/sites.hpp"

namespace dynaclust {
namespace {

constexpr int kKeyBits = 30;
// Sites that share a cell this deep are one site.
constexpr int kDeepest = 90;

// Puts dimensions - 1 zeros between the bits.
std::uint32_t spread(std::uint32_t bits, int dimensions) {
  if (dimensions == 2) {
    bits = (bits | bits << 8) & 0x00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  }
  if (dimensions == 3) {
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
  }
  return bits;
}

int highest_bit(std::uint32_t bits) { return 31 - __builtin_clz(bits); }

// Appends these sites of the cube to `sorted`. The first parts from the last there at `parting`.
void append_sorted(const std::vector<WeighedSite>& sites, std::vector<Keyed> items,
                   const Cube& cube, int dimensions, int parting,
                   std::vector<WeighedSite>& sorted) {
  const WeighedSite& first = sites[items[0].index];
  const auto is_copy = [&](Keyed item) { return sites[item.index].point == first.point; };
  if (cube.depth >= kDeepest || std::all_of(items.begin(), items.end(), is_copy)) {
    WeighedSite folded{first.point, 0, 0, 0, 0, first.depth, static_cast<std::int16_t>(parting)};
    for (const Keyed item : items) {
      const WeighedSite& site = sites[item.index];
      folded.point = std::min(folded.point, site.point);
      folded.weight += site.weight;
      folded.mass += site.mass;
      folded.rows += site.rows;
      folded.variance += site.variance;
    }
    return sorted.push_back(folded);
  }

  const int halvings = kKeyBits / dimensions;
  const double per_unit = std::ldexp(1.0, cube.depth + halvings), last = (1 << halvings) - 1;
  const auto step_of = [&](const Point& point, int axis) {
    return static_cast<std::uint32_t>(
        std::clamp((point[axis] - cube.low[axis]) * per_unit, 0.0, last));
  };
  for (Keyed& item : items) {
    item.key = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      item.key |= spread(step_of(sites[item.index].point, axis), dimensions) << axis;
    }
  }
  sort_by_key(items);

  for (auto run = items.begin(), end = run; run != items.end(); run = end) {
    while (end != items.end() && end->key == run->key) ++end;
    if (run != items.begin()) {
      parting = cube.depth + halvings - highest_bit(run->key ^ run[-1].key) / dimensions;
    }
    const WeighedSite& site = sites[run->index];
    if (end - run == 1) {
      sorted.push_back(site);
      sorted.back().parting = static_cast<std::int16_t>(parting);
      continue;
    }
    Cube inner{cube.low, cube.depth + halvings};
    for (int axis = 0; axis < dimensions; ++axis) {
      inner.low[axis] += step_of(site.point, axis) / per_unit;
    }
    append_sorted(sites, {run, end}, inner, dimensions, parting, sorted);
  }
}

}  // namespace

void sort_into_cells(std::vector<WeighedSite>& sites, const Cube& root, int dimensions) {
  require(sites.size() < (1u << 31), "there are too many distinct rows to tell apart");
  std::vector<Keyed> items(sites.size());
  for (std::size_t site = 0; site < items.size(); ++site)
    items[site].index = static_cast<std::int32_t>(site);
  std::vector<WeighedSite> sorted;
  sorted.reserve(sites.size());
  append_sorted(sites, std::move(items), root, dimensions, root.depth, sorted);
  sites = std::move(sorted);
}

}  // namespace dynaclust
