// The regions that the field proposes at every bandwidth, with and without inhibition.
#pragma once

#include "grid/scale_space.hpp"

namespace dynaclust {

// What the whole table looks like, as the setting for each region and site. Strays are left out.
struct Setting {
  static constexpr int kQuantiles = 4;
  double mass;
  float own_density[kQuantiles];  // Percentiles 5, 25, 50 and 90 over the mass.
  float background;               // Its mean over the volume that the sites cover.
  float coverage;                 // The log of that volume's share of the box.
  // For each scale, how much the log density rises at twice and at half the bandwidth.
  std::vector<float> blunter, sharper;
};

Setting survey_setting(const Sites& sites, const ScaleSpace& space);

struct Region {
  std::int32_t begin, end;  // Its run of the landscape's neurons.
  std::int32_t peak, site;  // A neuron, and one of its sites.
  std::int32_t parent;      // The least proposal that holds it.
  Point centre;
  float mass, spread;                  // The spread is a mean square, in cells.
  float prominence, inner_prominence;  // In standard deviations.
  float depth, leak;   // The logs of its saddle over its body, and of its border's share of links.
  float wall, saddle;  // The log density along its border, and the greatest there.
  float odds = 0;      // Of being a cluster, in bits.
  // The screen's odds on the best region that holds it, and on the best that it holds.
  float whole_odds = constants::kScreenOdds, part_odds = constants::kScreenOdds;
};

// One field: a bandwidth and an inhibition.
struct Landscape {
  static constexpr int kOwnNumbers = 57;

  int scale;
  bool inhibited;
  std::vector<std::int32_t> neurons = {};    // So arranged that each region is a run.
  std::vector<std::int32_t> region_of = {};  // For each neuron, the least region that holds it.
  std::vector<Region> regions = {};          // In the order of their peaks.
  Buffer<float> own_numbers = {};            // What each region is like, taken alone.

  int grid() const { return scale / kBands; }
};

// Each grid has three: its two bands at rest, and then the narrower under inhibition.
constexpr int kLandscapesPerGrid = kBands + 1;
using Landscapes = std::vector<Landscape>;

// With `only_scale`, the other scales' landscapes stay empty, but for the first.
Landscapes propose(const ScaleSpace& space, const Setting& setting, std::optional<int> only_scale,
                   const Runner& runner);

// The unit-free numbers that the judge sees: a region's own, and those of its likenesses at the
// scales around it.
constexpr int kLikenesses = 8, kLikenessNumbers = 5;
constexpr int kRegionNumbers = Landscape::kOwnNumbers + kLikenesses * kLikenessNumbers;
void describe_region(const ScaleSpace& space, const Landscapes& landscapes,
                     const Landscape& landscape, const Region& region, float* numbers);

// All the regions, so ordered that those of one place come together.
std::vector<std::pair<const Landscape*, Region*>> regions_by_place(Landscapes& landscapes);

// Calls visit(site).
template <typename Visit>
void for_each_site(const ScaleSpace& space, const Landscape& landscape, const Region& region,
                   const Visit& visit) {
  for (std::int32_t at = region.begin; at < region.end; ++at) {
    const Neuron& neuron = space.grids[landscape.grid()].neurons[landscape.neurons[at]];
    for (std::int32_t site = neuron.begin; site < neuron.end; ++site) visit(site);
  }
}

// Calls visit(site, how many it stands for) on a hundred or so, spread evenly over the region.
template <typename Visit>
void for_some_sites(const ScaleSpace& space, const Landscape& landscape, const Region& region,
                    const Visit& visit) {
  constexpr std::int32_t kSample = 64;
  const std::int32_t size = region.end - region.begin, stride = size / kSample + 1;
  const std::int32_t per_neuron = 2 * kSample / std::min(size, kSample);
  for (std::int32_t at = region.begin + stride / 2; at < region.end; at += stride) {
    const Neuron& neuron = space.grids[landscape.grid()].neurons[landscape.neurons[at]];
    const std::int32_t step = (neuron.end - neuron.begin - 1) / per_neuron + 1;
    for (std::int32_t site = neuron.begin + step / 2; site < neuron.end; site += step) {
      visit(site, float(step) * float(stride));
    }
  }
}

// Writes numbers of mixed types as floats, and checks at compile time that there are so many.
template <int kCount, typename... Numbers>
void write_numbers(float* out, Numbers... numbers) {
  static_assert(sizeof...(Numbers) == kCount);
  ((*out++ = static_cast<float>(numbers)), ...);
}

inline double saturated(double count, double ample = constants::kAmpleCount) {
  return count / (1 + count / ample);
}

}  // namespace dynaclust
