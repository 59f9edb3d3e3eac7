#include "grid/proposals.hpp"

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
  return node.prominence >= kLeastProminence &&
         (node.prominence >= kProminenceGain * node.inner_prominence ||
          shed.nodes[node.parent].mass >= (1 + kLargeSibling) * node.mass);
}

void propose_on(const ScaleSpace& space, const Setting& setting, Landscape& landscape) {
  const Grid& grid = space.grids[landscape.grid()];
  const int band = landscape.scale % kBands;
  Watershed shed = watershed(grid, band, field_state(grid, band, landscape.inhibited));
  std::vector<char> worthy(shed.nodes.size()), holds_worthy(shed.nodes.size());
  std::size_t count = 0;
  for (std::size_t index = 0; index < shed.nodes.size(); ++index) {
    const Node& node = shed.nodes[index];
    // The only neuron is always proposed, so that there is at least one region.
    count += worthy[index] = landscape.scale == 0 || is_worth_judging(space, landscape, shed, node);
    holds_worthy[index] |= worthy[index];
    if (node.parent != kNone) holds_worthy[node.parent] |= holds_worthy[index];
  }
  if (count == 0) return;

  const Describer describer(space, setting, landscape, shed, holds_worthy);
  landscape.regions.reserve(count);
  landscape.own_numbers.resize(count * Landscape::kOwnNumbers);
  std::vector<std::int32_t> region_of_node(shed.nodes.size());
  for (std::size_t index = shed.nodes.size(); index-- > 0;) {
    const Node& node = shed.nodes[index];
    region_of_node[index] = node.parent == kNone ? kNone : region_of_node[node.parent];
    if (!worthy[index]) continue;
    const std::size_t region = landscape.regions.size();
    landscape.regions.push_back(
        describer.describe(node, &landscape.own_numbers[region * Landscape::kOwnNumbers]));
    landscape.regions.back().parent =
        std::exchange(region_of_node[index], static_cast<std::int32_t>(region));
  }
  landscape.region_of.resize(shed.neurons.size());
  for (std::size_t basin = 0; basin < shed.basins.size(); ++basin) {
    for (std::int32_t at = shed.first_neuron[basin]; at < shed.first_neuron[basin + 1]; ++at) {
      landscape.region_of[shed.neurons[at]] = region_of_node[shed.basins[basin]];
    }
  }
  landscape.neurons = std::move(shed.neurons);
}

}  // namespace

Landscapes propose(const ScaleSpace& space, const Setting& setting, std::optional<int> only_scale,
                   const Runner& runner) {
  Landscapes landscapes;
  for (int scale = 0; scale < space.scales(); ++scale) {
    landscapes.insert(landscapes.end(), {{scale, false}, {scale, true}});
  }
  // The finest first, as they take longest.
  runner.parallel_for(landscapes.size(), [&](std::size_t task) {
    Landscape& landscape = landscapes[landscapes.size() - 1 - task];
    if (only_scale && landscape.scale != only_scale) return;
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

}  // namespace dynaclust
