// A real cluster is proposed again and again. Here each region finds its like at nearby scales.
#include "grid/proposals.hpp"

namespace dynaclust {
namespace {

// Of the regions that hold the neuron, the nearest in mass.
const Region* nearest_in_mass(const Landscape& landscape, std::int32_t neuron, float mass) {
  if (landscape.regions.empty() || landscape.region_of[neuron] == kNone) return nullptr;
  const Region* region = &landscape.regions[landscape.region_of[neuron]];
  while (region->parent != kNone &&
         double{landscape.regions[region->parent].mass} * region->mass < square<double>(mass)) {
    region = &landscape.regions[region->parent];
  }
  return region;
}

}  // namespace

void describe_region(const ScaleSpace& space, const Landscapes& landscapes,
                     const Landscape& landscape, const Region& region, float* numbers) {
  const std::size_t index = &region - landscape.regions.data();
  numbers = std::copy_n(&landscape.own_numbers[index * Landscape::kOwnNumbers],
                        Landscape::kOwnNumbers, numbers);
  const double per_spread = square(space.cells_per_unit(landscape.grid())) / (region.spread + 0.25);
  // The neurons at its peak, from the grid before its own to three after, if they reach there.
  const int home = landscape.grid();
  std::int32_t path[5]{space.grids[home].neurons[region.peak].parent, region.peak};
  for (int at = 2; at < 5; ++at) {
    path[at] = path[at - 1] == kNone
                   ? kNone
                   : space.grids[home + at - 2].neurons[path[at - 1]].heaviest_child;
  }
  const auto at_rest = [&](int step) {
    const int scale = std::max(landscape.scale + step, 0);
    return scale / kBands * kLandscapesPerGrid + scale % kBands;
  };
  const int inhibited = home * kLandscapesPerGrid + kBands;
  for (const int other :
       {at_rest(-2), at_rest(-1), at_rest(1), at_rest(2), at_rest(3), at_rest(5),
        landscape.inhibited ? at_rest(0) : inhibited, inhibited + kLandscapesPerGrid}) {
    const std::int32_t neuron = path[other / kLandscapesPerGrid - home + 1];
    const Region* const like =
        neuron == kNone ? nullptr : nearest_in_mass(landscapes[other], neuron, region.mass);
    if (like) {
      const float ratio = std::min(like->mass, region.mass) / std::max(like->mass, region.mass);
      write_numbers<kLikenessNumbers>(
          numbers, ratio / (1 + 4 * squared_distance(like->centre, region.centre) * per_spread),
          lg(0.25 + like->prominence), lg(0.25 + like->inner_prominence), like->depth, like->leak);
    } else {
      write_numbers<kLikenessNumbers>(numbers, -0.25, -2, -2, 0, 0);
    }
    numbers += kLikenessNumbers;
  }
}

}  // namespace dynaclust
