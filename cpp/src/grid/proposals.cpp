#include "grid/proposals.hpp"

#include "base/sorting.hpp"
#include "grid/describer.hpp"

namespace dynaclust {
namespace {

using namespace constants;
using Node = Watershed::Node;

// Whether the peak has more neighbours than the density far around it would give by chance.
bool stands_out(const ScaleSpace& space, const Landscape& landscape, const Node& node) {
  const int band = landscape.scale % kBands;
  const Neuron& peak = space.grids[landscape.grid()].neurons[node.peak];
  const Neuron* around = &peak;
  for (int number = landscape.grid(); number > std::max(landscape.grid() - 3, 0);) {
    around = &space.grids[--number].neurons[around->parent];
  }
  const float surprise =
      (peak.neighbours(band) + kCountFloor) * (peak.density[band] - around->density[band] - 1);
  return surprise > kLeastSurprise || node.rows > node.mass + 1;
}

// Whether it is one neuron, here and on the next two grids, which will propose it themselves.
bool stays_a_point(const ScaleSpace& space, const Landscape& landscape, const Node& node) {
  const Neuron* neuron = &space.grids[landscape.grid()].neurons[node.peak];
  if (neuron->mass < node.mass) return false;
  for (int number = landscape.grid() + 1; number <= landscape.grid() + 2; ++number) {
    if (neuron->last_child - neuron->first_child != 1) return false;
    neuron = &space.grids[number].neurons[neuron->first_child];
  }
  return true;
}

// Most nodes are chance, or differ from their parents by a crumb.
bool is_worth_judging(const ScaleSpace& space, const Landscape& landscape, const Watershed& shed,
                      const Node& node) {
  const float lump = std::min(node.variance / node.mass, 1.0f);
  if (node.rows < kFewestRows * lump) return false;
  // Where it goes on among even cells, its true extent shows only on a coarser grid.
  const Neuron& peak = space.grids[landscape.grid()].neurons[node.peak];
  if (node.at_frontier > kMostAtFrontier * peak.input[landscape.scale % kBands]) return false;
  // A cell at the foot of something far denser is a peak only by the accident of its links.
  if (node.outer.input > 1.5 * node.outer.flow * peak.input[landscape.scale % kBands]) return false;
  if (node.rows < kHandful * lump && !stands_out(space, landscape, node)) return false;
  if (node.parent == kNone) return !stays_a_point(space, landscape, node);
  return node.prominence >= kProminenceGain * node.inner_prominence ||
         shed.nodes[node.parent].mass >= (1 + kLargeSibling) * node.mass;
}

void propose_on(const ScaleSpace& space, const Setting& setting, Landscape& landscape) {
  const Grid& grid = space.grids[landscape.grid()];
  const int band = landscape.scale % kBands;
  Watershed shed = watershed(grid, band, field_state(grid, band, landscape.inhibited));
  std::vector<std::int32_t> worthy, region_of_node(shed.nodes.size(), kNone);
  for (std::int32_t node = 0; node < static_cast<std::int32_t>(shed.nodes.size()); ++node) {
    // The only neuron is always proposed, so that there is at least one region.
    if (landscape.scale == 0 || is_worth_judging(space, landscape, shed, shed.nodes[node])) {
      worthy.push_back(node);
    }
  }
  if (worthy.empty()) return;
  sort_by(worthy, [&](std::int32_t node) { return std::uint32_t(shed.nodes[node].peak); });
  for (std::size_t region = 0; region < worthy.size(); ++region) {
    region_of_node[worthy[region]] = static_cast<std::int32_t>(region);
  }
  const auto region_above = [&](const Node& node) {
    return node.parent == kNone ? kNone : region_of_node[node.parent];
  };
  for (std::size_t node = shed.nodes.size(); node-- > 0;) {
    if (region_of_node[node] == kNone) region_of_node[node] = region_above(shed.nodes[node]);
  }

  const Describer describer(space, setting, landscape, shed, worthy);
  landscape.regions.reserve(worthy.size());
  landscape.own_numbers = Buffer<float>(worthy.size() * Landscape::kOwnNumbers);
  for (const std::int32_t node : worthy) {
    float* const numbers =
        &landscape.own_numbers[landscape.regions.size() * Landscape::kOwnNumbers];
    landscape.regions.push_back(describer.describe(shed.nodes[node], numbers));
    landscape.regions.back().parent = region_above(shed.nodes[node]);
  }
  landscape.region_of = std::move(shed.basin_of);
  for (std::int32_t& entry : landscape.region_of) entry = region_of_node[entry];
  landscape.neurons = std::move(shed.neurons);
}

}  // namespace

Landscapes propose(const ScaleSpace& space, const Setting& setting, std::optional<int> only_scale,
                   const Runner& runner) {
  Landscapes landscapes;
  for (int scale = 0; scale < space.scales(); ++scale) {
    landscapes.push_back({scale, false});
    if (scale % kBands == kBands - 1) landscapes.push_back({scale, true});
  }
  // The largest first, as they take longest.
  const auto order = order_by(landscapes.size(), [&](std::size_t at) {
    return ~std::uint32_t(space.grids[landscapes[at].grid()].size());
  });
  runner.parallel_for(landscapes.size(), [&](std::size_t task) {
    Landscape& landscape = landscapes[order[task].index];
    if (only_scale && landscape.scale != only_scale && landscape.scale > 0) return;
    // Among so few neighbours inhibition would sharpen nothing but chance.
    const auto& neurons = space.grids[landscape.grid()].neurons;
    if (landscape.inhibited &&
        std::none_of(neurons.begin(), neurons.end(), [&](const Neuron& neuron) {
          return neuron.neighbours(landscape.scale % kBands) > 2 * kOwnNeighbours;
        }))
      return;
    propose_on(space, setting, landscape);
  });
  return landscapes;
}

std::vector<std::pair<const Landscape*, Region*>> regions_by_place(Landscapes& landscapes) {
  std::vector<std::pair<const Landscape*, Region*>> all;
  for (Landscape& landscape : landscapes) {
    for (Region& region : landscape.regions) all.push_back({&landscape, &region});
  }
  sort_by(all, [](const auto& found) { return std::uint32_t(found.second->site); });
  return all;
}

}  // namespace dynaclust
