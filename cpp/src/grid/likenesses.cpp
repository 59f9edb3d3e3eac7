// A real cluster is proposed again and again. Here each region finds its like at nearby scales.
#include "grid/proposals.hpp"

namespace dynaclust {
namespace {

// Of the regions that hold the neuron, the nearest in mass.
const Region* nearest_in_mass(const Landscape& landscape, std::int32_t neuron, float mass) {
  if (neuron == kNone || landscape.regions.empty() || landscape.region_of[neuron] == kNone) {
    return nullptr;
  }
  const Region* region = &landscape.regions[landscape.region_of[neuron]];
  while (region->parent != kNone &&
         double{landscape.regions[region->parent].mass} * region->mass < square<double>(mass)) {
    region = &landscape.regions[region->parent];
  }
  return region;
}

}  // namespace

std::int32_t counterpart(const ScaleSpace& space, int from, std::int32_t index, int to) {
  for (; from > to; --from) index = space.grids[from].neurons[index].parent;
  for (; from < to && index != kNone; ++from)
    index = space.grids[from].neurons[index].heaviest_child;
  return index;
}

void describe_region(const ScaleSpace& space, const Landscapes& landscapes,
                     const Landscape& landscape, const Region& region, float* numbers) {
  const std::size_t index = &region - landscape.regions.data();
  numbers = std::copy_n(&landscape.own_numbers[index * Landscape::kOwnNumbers],
                        Landscape::kOwnNumbers, numbers);
  const double per_spread = square(space.cells_per_unit(landscape.grid())) / (region.spread + 0.25);
  // Steps of scale, and whether to look under the other inhibition.
  constexpr std::pair<int, bool> kPlaces[kLikenesses]{{-2, false}, {-1, false}, {1, false},
                                                      {2, false},  {3, false},  {5, false},
                                                      {0, true},   {1, true}};
  for (const auto& [step, switched] : kPlaces) {
    const int scale = std::max(landscape.scale + step, 0);
    const Region* like = nullptr;
    if (scale < space.scales()) {
      const Landscape& other = landscapes[2 * scale + (landscape.inhibited != switched)];
      like = nearest_in_mass(other, counterpart(space, landscape.grid(), region.peak, other.grid()),
                             region.mass);
    }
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
