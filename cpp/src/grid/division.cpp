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
    part.inheritance.saddle =
        std::max(of_each.saddle, relief.saddle / landscape.rung->kernel_volume());
    part.inheritance.isolated |=
        !of_each.afresh && relief.saddle < heuristics::kIsolatingDepth * relief.body;
  }
  part_of = grow_from_seeds(landscape.tree.basin_count(), joins, seeds());

  // A spike on the flank of something broader is only what rises above their saddle. The flank
  // below that climbs to the spike too, but is the broader one's.
  const MergeTree& tree = landscape.tree;
  std::vector<std::int32_t> host(parts.size(), kNone);
  for (std::size_t part = 0; part < nodes.size() && nodes.size() > 1; ++part) {
    const std::int32_t broad = evidence.host_of(nodes[part]);
    if (broad == kNone) continue;
    host[part] = tree[broad].peak;
    parts[part_of[host[part]]].inheritance.has_holes = true;
  }
  if (std::count(host.begin(), host.end(), kNone) == static_cast<std::ptrdiff_t>(host.size()))
    return;
  for (std::size_t cell = 0; cell < basins.size(); ++cell) {
    const std::int32_t part = part_of[basins[cell]];
    if (host[part] != kNone &&
        level[cell] <
            std::min<float>(heuristics::kSpikeFoot * landscape.reliefs[nodes[part]].saddle,
                            landscape.reliefs[nodes[part]].body))
      basins[cell] = host[part];
  }
}

void Division::merge_parts(const std::vector<std::int32_t>& into, std::vector<Part> merged) {
  if (merged.size() < 2) return;
  for (std::int32_t& part : part_of) part = into[part];
  parts = std::move(merged);
}

std::vector<std::int32_t> Division::seeds() const {
  std::vector<std::int32_t> seeds;
  for (const Part& part : parts) seeds.push_back(part.seed);
  return seeds;
}

}  // namespace dynaclust
