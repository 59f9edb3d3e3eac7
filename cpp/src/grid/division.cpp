#include "grid/division.hpp"

#include "grid/heuristics.hpp"

namespace dynaclust {

Division::Division(Landscape& landscape, const Nodes& nodes, const Standard& standard,
                   const Inheritance& of_each)
    : grid(landscape.rung->grid),
      bandwidth(heuristics::kBandwidthCells),
      level(landscape.rung->level),
      peaks(landscape.tree.peaks()),
      peak_cells(landscape.peak_cells),
      is_noise(peaks.size()),
      joins(landscape.fill_gaps()) {
  basins = std::move(landscape.basins);
  const Evidence evidence(landscape, standard);
  for (const std::int32_t node : nodes) {
    Part& part =
        parts.emplace_back(Part{landscape.tree[node].peak, of_each, heuristics::kEmptyLevel});
    if (nodes.size() > 1 || of_each.significance == 0) {
      part.inheritance.significance =
          static_cast<float>(std::max(evidence.significance(node), 0.0));
    }
    const Relief& relief = landscape.reliefs[node];
    part.inheritance.isolated |=
        !of_each.afresh && relief.saddle < heuristics::kIsolatingDepth * relief.body;
  }
  part_of = grow_from_seeds(landscape.tree.basin_count(), joins, seeds());
}

std::vector<std::int32_t> Division::seeds() const {
  std::vector<std::int32_t> seeds;
  for (const Part& part : parts) seeds.push_back(part.seed);
  return seeds;
}

}  // namespace dynaclust
