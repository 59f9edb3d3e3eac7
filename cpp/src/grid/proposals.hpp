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
  std::int32_t peak;        // A neuron.
  std::int32_t parent;      // The least proposal that holds it.
  Point centre;
  float mass, spread;                  // The spread is a mean square, in cells.
  float prominence, inner_prominence;  // In standard deviations.
  float depth, leak;   // The logs of its saddle over its body, and of its border's share of links.
  float wall, saddle;  // The log density along its border, and the greatest there.
  float odds = 0;      // Of being a cluster, in bits.
  // The screen's odds on the best region that holds it, and on the best that it holds.
  float whole_odds = constants::kScreenOdds, part_odds = constants::kScreenOdds;
  std::int32_t candidate =
      kNone;  // The least region that holds it, or is it, and passed the screen.
};

// One field: a bandwidth and an inhibition.
struct Landscape {
  static constexpr int kOwnNumbers = 57;

  int scale;
  bool inhibited;
  std::vector<std::int32_t> neurons = {};    // So arranged that each region is a run.
  std::vector<std::int32_t> region_of = {};  // For each neuron, the least region that holds it.
  std::vector<Region> regions = {};
  std::vector<float> own_numbers = {};  // What each region is like, taken alone.

  int grid() const { return scale / kBands; }
};

// Two for each scale, the inhibited one second.
using Landscapes = std::vector<Landscape>;

// With `only_scale`, the other scales' landscapes stay empty.
Landscapes propose(const ScaleSpace& space, const Setting& setting, std::optional<int> only_scale,
                   const Runner& runner);

// The unit-free numbers that the judge sees: a region's own, and those of its likenesses at the
// scales around it.
constexpr int kLikenesses = 8, kLikenessNumbers = 5;
constexpr int kRegionNumbers = Landscape::kOwnNumbers + kLikenesses * kLikenessNumbers;
void describe_region(const ScaleSpace& space, const Landscapes& landscapes,
                     const Landscape& landscape, const Region& region, float* numbers);

// The neuron of another grid at a neuron's place, if that grid reaches there.
std::int32_t counterpart(const ScaleSpace& space, int from, std::int32_t neuron, int to);

// Calls visit(site) until it returns false.
template <typename Visit>
void for_each_site(const ScaleSpace& space, const Landscape& landscape, const Region& region,
                   const Visit& visit) {
  for (std::int32_t at = region.begin; at < region.end; ++at) {
    const Neuron& neuron = space.grids[landscape.grid()].neurons[landscape.neurons[at]];
    for (std::int32_t site = neuron.begin; site < neuron.end; ++site) {
      if (!visit(site)) return;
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
