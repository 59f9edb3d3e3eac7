// Where the two sides of each boundary lie: from each other, and among the rest of the data.
#include <cmath>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "heuristics.hpp"
#include "necks.hpp"

namespace dynaclust::graph {
namespace {

// The most that are looked at. More would change no number by much.
constexpr std::int32_t kSampledBasins = 64, kSampledSites = 400;

// The data that a boundary is held against.
struct Surroundings {
  Centre whole;
  std::vector<double> gaps;  // Squared, between the centres of its basins, ascending.
  double sites;
};

Surroundings survey_range(const Proposals& proposals, const Layout& layout, Layout::Range range,
                          const std::vector<Centre>& centres) {
  std::vector<Centre> sample;
  const std::int64_t count = std::min(kSampledBasins, range.size / 4 + 1);
  for (std::int64_t at = 0; at < count; ++at) {
    const std::int32_t site = layout.sites[range.begin + (2 * at + 1) * range.size / (2 * count)];
    sample.push_back(centres[proposals.basins.of[site]]);
    sample.back().mass = sample.back().mass > 0;
  }
  Surroundings around{{}, {}, static_cast<double>(range.size)};
  std::vector<double> remoteness;
  for (const Centre& one : sample) {
    std::vector<double> gaps;
    for (const Centre& other : sample) gaps.push_back(squared_distance(one, other));
    around.gaps.insert(around.gaps.end(), gaps.begin(), gaps.begin() + (&one - &sample[0]));
    remoteness.push_back(quantile(gaps, 0.5) + one.spread);
  }
  std::sort(around.gaps.begin(), around.gaps.end());
  const double remote = square(kStrayGap) * quantile(remoteness, 0.5);
  for (std::size_t at = 0; at < sample.size(); ++at) {
    if (remoteness[at] <= remote) around.whole.absorb(sample[at]);
  }
  return around;
}

// The two sides' variances along the line between their centres, which is 1 long, and the deepest
// dip in their histogram there: as a ratio, and in deviations of a Poisson count.
std::array<double, 4> look_along(const Scene& scene, const Layout& layout,
                                 const std::array<std::int32_t, 2>& nodes, const Centre& from,
                                 const Centre& to) {
  constexpr int kSteps = 16, kReach = 3, kBins = kSteps + 4 * kReach;
  const double gap = squared_distance(from, to);
  if (gap < 1e-20) return {1, 1, 1, 0};
  std::array<double, 4> seen{0, 0, 1, -1e9};
  double bins[kBins + 1]{}, heights[kBins]{};
  for (const int side : {0, 1}) {
    const auto [begin, size] = layout.ranges[nodes[side]];
    const std::int32_t step = 1 + size / kSampledSites;
    for (std::int32_t place = begin; place < begin + size; place += step) {
      if (scene.land.stray[layout.sites[place]]) continue;
      const Span<const float> point = scene.sites.at(layout.sites[place]);
      double along = 0;
      for (std::size_t axis = 0; axis < point.size(); ++axis) {
        along += (point[axis] - from.at[axis]) * (to.at[axis] - from.at[axis]);
      }
      seen[side] += square(along / gap - side) * step / size;
      const double bin = along / gap * kSteps + 2 * kReach;
      if (bin < 0 || bin >= kBins) continue;
      bins[int(bin)] += step * (1 - (bin - int(bin)));
      bins[int(bin) + 1] += step * (bin - int(bin));
    }
  }
  double *const first = heights + kReach, *const last = heights + kBins - kReach;
  for (int bin = kReach; bin < kBins - kReach; ++bin) {
    for (int off = -kReach; off <= kReach; ++off) {
      heights[bin] += bins[bin + off] * (1 - square(off / (kReach + 0.2)));
    }
  }
  for (double* at = first + kReach + 1; at < first + kReach + kSteps; ++at) {
    const double peak = std::min(*std::max_element(first, at), *std::max_element(at + 1, last));
    seen[2] = std::min(seen[2], (*at + 1) / (peak + 1));
    seen[3] = std::max(seen[3], std::sqrt(peak) - std::sqrt(*at));
  }
  return seen;
}

}  // namespace

void describe_places(const Scene& scene, const Proposals& proposals, const Layout& layout,
                     Description& description) {
  const std::size_t basins = proposals.basins.count, count = proposals.merges.size();
  std::vector<Centre> centres(proposals.nodes());
  for_each_polling(layout.sites.size(), scene.runner, [&](std::size_t site) {
    centres[proposals.basins.of[site]].add(scene.sites.at(site), !scene.land.stray[site]);
  });
  for (std::size_t merge = 0; merge < count; ++merge) {
    for (const auto side : proposals.merges[merge]) centres[basins + merge].absorb(centres[side]);
  }

  // A group that lies far beyond a void has only itself for surroundings, so that it is divided as
  // it would be alone.
  const Layout::Range all{0, static_cast<std::int32_t>(layout.sites.size())};
  std::vector<Surroundings> known{survey_range(proposals, layout, all, centres)};
  Indices setting(centres.size());
  std::vector<bool> is_cut_off(centres.size(), true);
  for_each_polling(count, scene.runner, [&](std::size_t step) {
    const std::size_t merge = count - 1 - step, node = basins + merge;
    const Centre &own = centres[node], &outer = known[setting[node]].whole;
    if (is_cut_off[node] &&
        squared_distance(own, outer) + outer.spread > square(kStrayGap) * own.spread) {
      setting[node] = static_cast<std::int32_t>(known.size());
      known.push_back(survey_range(proposals, layout, layout.ranges[node], centres));
    }
    for (const std::int32_t side : proposals.merges[merge]) {
      setting[side] = setting[node];
      is_cut_off[side] = description.boundaries[merge].is_void;
    }
  });

  for_each_neuron(count, scene.runner, [&](std::size_t merge) {
    const Boundary& boundary = description.boundaries[merge];
    const auto [few, many] = boundary.sites;
    const Centre &small = centres[boundary.nodes[0]], &large = centres[boundary.nodes[1]];
    const auto& [whole, gaps, sites] = known[setting[basins + merge]];
    const double gap = squared_distance(small, large);
    const double by_chance = small.spread / few + large.spread / many;
    const double outward = squared_distance(small, whole) + squared_distance(large, whole);
    const auto nearer = std::lower_bound(gaps.begin(), gaps.end(), gap) - gaps.begin();
    const auto along = look_along(scene, layout, boundary.nodes, small, large);
    const std::array<float, Description::kOfPlaces> numbers{
        // From each other.
        std::min(7.f, ratio(gap, small.spread, 0.01)),
        std::min(7.f, ratio(gap, large.spread, 0.01)), std::min(16.f, ratio(gap, by_chance, 0.1)),
        lg(along[0] + 1e-4), lg(along[1] + 1e-4), lg(along[2]), soft(along[3]),
        // Among the rest. Two parts of one kind lie in one direction from the middle.
        ratio(std::max(0.0, gap - by_chance), outward, 0.03), ratio(nearer, gaps.size(), 0.003),
        ratio(gap, whole.spread, 0.01), ratio(small.spread, whole.spread, 0.01),
        ratio(large.spread, whole.spread, 0.01),
        ratio(gap * few * many / (few + many), sites * whole.spread, 1e-4)};
    std::copy(numbers.begin(), numbers.end(),
              description.numbers.begin() + (merge + 1) * Description::kNumbers - numbers.size());
  });
}

}  // namespace dynaclust::graph
