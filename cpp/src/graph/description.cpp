#include <cmath>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "heuristics.hpp"
#include "necks.hpp"

namespace dynaclust::graph {
namespace {

// Sums over links. All from kOverlap on are weighted by the link.
enum Link {
  kNearest,
  kNear,
  kListed,
  kWeight,
  kOverlap,
  kMutual,
  kLength,
  kReach,
  kSmoothReach,
  kCentrality,
  kStep,
  kLinkSums
};
// Sums over the sites that are not strays.
enum Site { kCount, kLogReach, kLogNear, kThinness, kNearThinness, kSiteSums };

template <std::size_t kSize>
struct Sums : std::array<double, kSize> {
  Sums& operator+=(const std::array<double, kSize>& other) {
    for (std::size_t at = 0; at < kSize; ++at) (*this)[at] += other[at];
    return *this;
  }
};

struct Region {
  Sums<kLinkSums> links{};  // Those inside it.
  Sums<kSiteSums> sites{};
  double size = 0, mass = 0, volume = 0;
  double girth = 0;   // The weight that halves it, as its merges have it.
  double peak = 1e9;  // The least smooth log reach.
  double inner = 0;   // The best neck inside it.
  std::int32_t basin = 0;

  double mean(Site sum) const { return sites[sum] / (sites[kCount] + 1e-9); }
  double leak() const { return std::max(0.0, volume - 2 * links[kWeight]); }

  void absorb(const Region& lighter, const Sums<kLinkSums>& across, double neck) {
    inner = std::max({inner, lighter.inner, neck});
    const double balance = 4 * volume * lighter.volume / square(volume + lighter.volume);
    girth = across[kWeight] + (1 - balance) * girth;
    (links += lighter.links) += across;
    sites += lighter.sites;
    size += lighter.size;
    mass += lighter.mass;
    volume += lighter.volume;
    peak = std::min(peak, lighter.peak);
  }
};

struct Contact {
  std::int32_t basin;
  Sums<kLinkSums> links;
  float shortest = HUGE_VALF;
};

// As in the landscape, but from so few neighbours that they all lie within a small group.
double near_thinness(const Sites& sites, std::size_t site) {
  if (sites.lists.nearest(site, 3).size() < 3) return 1;
  const float* distances = &sites.distances[site * sites.lists.width];
  return (2 * lg(distances[2]) - lg(distances[1]) - lg(distances[0])) * M_LN2 / 2;
}

bool is_void(const Region& first, const Region& second, float shortest) {
  const double thinness =
      std::min(1.0, (first.mean(kNearThinness) + second.mean(kNearThinness)) / 2);
  return lg(shortest) - std::max(first.mean(kLogNear), second.mean(kLogNear)) >
         1 + kVoidBits * thinness;
}

// Sums up one basin, and returns what its sites' lists hold of each other basin.
std::vector<Contact> gather(const Scene& scene, const Indices& basin_of,
                            Span<const std::int32_t> own, const std::vector<float>& centrality,
                            Indices& slot, Region& region) {
  const Landscape& land = scene.land;
  const std::size_t width = scene.sites.lists.width;
  std::vector<Contact> contacts;
  for (const std::int32_t site : own) {
    ++region.size;
    region.mass += scene.sites.masses[site];
    region.volume += scene.synapses.totals[site];
    const float reach = land.log_reach[site], smooth = scene.smooth_log_reach[site];
    if (!land.stray[site]) {
      region.sites +=
          {1, reach, land.log_near[site], land.thinness[site], near_thinness(scene.sites, site)};
      region.peak = std::min<double>(region.peak, smooth);
    }
    const std::size_t listed = scene.sites.lists.nearest(site, width).size();
    for (std::size_t rank = 0; rank < listed; ++rank) {
      const auto [other, whole] = scene.synapses.of(site)[rank];
      const float overlap = scene.synapses.overlaps[site * width + rank];
      const double mutual = overlap > 0, weight = whole * (1 - mutual / 2);
      const std::int32_t basin = basin_of[other];
      std::int32_t& at = slot[basin];
      if (std::size_t(at) >= contacts.size() || contacts[at].basin != basin) {
        at = static_cast<std::int32_t>(contacts.size());
        contacts.push_back({basin, {}});
      }
      contacts[at].shortest =
          std::min(contacts[at].shortest, scene.sites.distances[site * width + rank]);
      contacts[at].links += {1.0 * (rank < kNearNeighbours),
                             1.0 * (rank < kDensityNeighbours),
                             1,
                             weight,
                             weight * std::abs(overlap),
                             weight * mutual,
                             weight * lg(scene.sites.distances[site * width + rank]),
                             weight * (reach + land.log_reach[other]) / 2,
                             weight * (smooth + scene.smooth_log_reach[other]) / 2,
                             weight * (centrality[site] + centrality[other]) / 2,
                             weight * std::abs(reach - land.log_reach[other])};
    }
  }
  return contacts;
}

void write_numbers(const std::array<const Region*, 2>& sides, const std::array<Neck, 2>& necks,
                   const Sums<kLinkSums>& across, double all_mass, double width, float* out) {
  const auto put = [&](auto... values) { ((*out++ = static_cast<float>(values)), ...); };
  const Region &small = *sides[0], &large = *sides[1];
  Sums<kLinkSums> all = across;
  (all += small.links) += large.links;
  // Where next to nothing crosses, the means across fall back on those within.
  const double weight = across[kWeight];
  const auto on_border = [&](Link sum) {
    return (across[sum] + 1e-6 * all[sum] / (all[kWeight] + 1e-30)) / (weight + 1e-6);
  };
  const double thinness = (small.sites[kThinness] + large.sites[kThinness]) /
                          (small.sites[kCount] + large.sites[kCount] + 1e-9);
  const double dimension = 1 / std::clamp(thinness, 0.01, 1.0);
  const double thinner = small.mean(kLogReach) - large.mean(kLogReach);
  put(lg(weight + 0.02), lg(width), soft(thinner * dimension),
      ratio(small.leak() + large.leak() - 2 * weight, small.volume + large.volume, 0.003),
      soft(on_border(kStep) * dimension));
  for (const Link near : {kNearest, kNear}) {
    const double usual = (all[near] + 1) / (all[kListed] + 1);
    put(ratio(across[near] / usual + 0.5, across[kListed] + 0.5, 0.02));
  }

  for (const int side : {0, 1}) {
    const Region& own = *sides[side];
    const auto within = [&](Link sum) {
      return (own.links[sum] + 1e-6 * on_border(sum)) / (own.links[kWeight] + 1e-6);
    };
    const auto rise = [&](Link sum) { return on_border(sum) - within(sum); };
    const Neck neck = necks[side].volume > 0 ? necks[side] : Neck{own.volume, weight, own.girth};
    // Its size, and how much of it leaks.
    put(lg(own.size), ratio(own.mass, all_mass, 0.003), ratio(own.mass, own.size, 0),
        ratio(weight, own.volume, 0.001), ratio(own.leak(), own.volume, 0.003),
        weight / (own.leak() + 1e-4), ratio(across[kNearest], kNearNeighbours * own.size, 0.002));
    // The neck, against the girth as measured and as the merges have it.
    put(ratio(neck.neck, neck.girth + 1e-3, 0.02), soft(neck.narrowing()), soft(own.inner),
        ratio(weight, own.girth + 1e-3, 0.02));
    // Links across a true gap join strangers, and are long.
    put(ratio(on_border(kOverlap), within(kOverlap), 0.01), rise(kMutual), rise(kCentrality),
        soft(2 * (on_border(kLength) - own.mean(kLogNear))));
    // The valley in the density.
    put(soft(rise(kReach) * dimension), soft(rise(kSmoothReach) * dimension),
        soft((on_border(kSmoothReach) - own.peak) * dimension));
  }
}

}  // namespace

Description describe(const Scene& scene, const Proposals& proposals) {
  const Runner& runner = scene.runner;
  const Layout layout(proposals);
  const std::size_t basins = proposals.basins.count, count = proposals.merges.size();
  std::vector<float> centrality = diffused(scene.land.log_listed, scene.synapses, 1, runner);
  for (std::size_t site = 0; site < centrality.size(); ++site) {
    centrality[site] = (centrality[site] + scene.land.log_listed[site]) / 2;
  }

  Description description{std::vector<Boundary>(count),
                          std::vector<float>(count * Description::kNumbers)};
  std::vector<Region> regions(basins);
  std::vector<Sums<kLinkSums>> across(count);
  std::vector<double> strongest(count);
  std::vector<float> shortest(count, HUGE_VALF);
  std::vector<Indices> slots(runner.threads(), Indices(basins));
  // A few thousand basins at a time, so that their contacts need little memory.
  for (std::size_t first = 0; first < basins; first += 8 * kBlock) {
    std::vector<std::vector<Contact>> contacts(std::min(basins - first, 8 * kBlock));
    runner.parallel_for(contacts.size(), [&](std::size_t at) {
      const auto [begin, size] = layout.ranges[first + at];
      contacts[at] = gather(scene, proposals.basins.of, {&layout.sites[begin], std::size_t(size)},
                            centrality, slots[Runner::worker()], regions[first + at]);
    });
    for (std::size_t at = 0; at < contacts.size(); ++at) {
      const auto basin = regions[first + at].basin = static_cast<std::int32_t>(first + at);
      for (const auto& [other, links, length] : contacts[at]) {
        if (other == basin) {
          regions[basin].links = links;
          regions[basin].girth = links[kWeight] / 2;
          continue;
        }
        const std::size_t merge = layout.meeting(basin, other) - basins;
        across[merge] += links;
        shortest[merge] = std::min(shortest[merge], length);
        if (links[kWeight] <= strongest[merge]) continue;
        strongest[merge] = links[kWeight];
        description.boundaries[merge].basins = {basin, other};
      }
    }
  }

  const auto necks = measure_necks(scene, proposals, layout);
  const double all_mass =
      std::accumulate(scene.sites.masses.begin(), scene.sites.masses.end(), 0.0);
  Indices home = counting(basins);  // A node's sums are kept in the place of its larger side's.
  for_each_polling(count, runner, [&](std::size_t merge) {
    const auto& nodes = proposals.merges[merge];
    const bool light = layout.ranges[nodes[1]].size < layout.ranges[nodes[0]].size;
    Region &small = regions[home[nodes[light]]], &large = regions[home[nodes[!light]]];
    const Neck& neck = necks[merge][light];
    Boundary& boundary = description.boundaries[merge];
    if (strongest[merge] == 0) boundary.basins = {small.basin, large.basin};
    boundary = {{nodes[light], nodes[!light]},
                boundary.basins,
                {small.size, large.size},
                {small.mass, large.mass},
                static_cast<float>(2 * std::max(0.0, neck.narrowing())),
                is_void(small, large, shortest[merge])};
    write_numbers({&small, &large}, {neck, necks[merge][!light]}, across[merge], all_mass,
                  static_cast<double>(scene.sites.lists.width),
                  &description.numbers[merge * Description::kNumbers]);
    large.absorb(small, across[merge], neck.narrowing());
    home.push_back(large.basin);
  });
  describe_places(scene, proposals, layout, description);
  return description;
}

}  // namespace dynaclust::graph
