#include <cmath>

#include "blocks.hpp"
#include "heuristics.hpp"
#include "stages.hpp"

namespace dynaclust::graph {
namespace {

constexpr std::size_t kNumbers = 25;
// A cluster within a background makes a shoulder on the histogram of their densities.
constexpr double kShares[]{0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9};

// Lengths are logarithms of reach.
struct Cluster {
  float core = 0, usual = 0, edge = 0, near = 0;
  float border = 0;   // Where it meets others.
  float densest = 0;  // The least core among itself and the clusters that it touches.
  float cohesion = 0, size = 0;
  float steps[std::size(kShares) - 1]{};  // From each of those quantiles to the next.
};

std::vector<float> describe_sites(const Scene& scene, const Regions& regions,
                                  const std::vector<Indices>& members) {
  const Landscape& land = scene.land;
  const std::size_t size = regions.of.size();
  std::vector<Cluster> clusters(regions.count);
  std::vector<float> own(size);
  for_each_group(members.size(), size, scene.runner, [&](std::size_t at) {
    std::vector<float> reach, near;
    for (const std::int32_t site : members[at]) {
      reach.push_back(land.log_reach[site]);
      near.push_back(land.log_near[site]);
    }
    std::sort(reach.begin(), reach.end());
    const auto level = [&](double share) { return reach[std::size_t(share * (reach.size() - 1))]; };
    clusters[at] = {level(0.1), level(0.5), level(0.9), quantile(near, 0.5)};
    for (std::size_t step = 0; step + 1 < std::size(kShares); ++step) {
      clusters[at].steps[step] =
          lg((level(kShares[step + 1]) - level(kShares[step])) * land.dimension + 0.05);
    }
  });
  std::vector<float> densest(size);
  for_each_neuron(size, scene.runner, [&](std::size_t site) {
    densest[site] = clusters[regions.of[site]].core;
    for (const auto& [target, weight] : scene.synapses.of(site)) {
      own[site] += weight * (regions.of[target] == regions.of[site]) / scene.synapses.totals[site];
      densest[site] = std::min(densest[site], clusters[regions.of[target]].core);
    }
  });
  for_each_group(members.size(), size, scene.runner, [&](std::size_t at) {
    Cluster& cluster = clusters[at];
    double leak = 1e-3, border = leak * cluster.edge;
    cluster.densest = cluster.core;
    for (const std::int32_t site : members[at]) {
      leak += 1 - own[site];
      border += (1 - own[site]) * land.log_reach[site];
      cluster.densest = std::min(cluster.densest, densest[site]);
    }
    cluster.border = static_cast<float>(border / leak);
    // Past a few hundred, more rows must not change what is noise.
    cluster.size = std::min(9.f, lg(static_cast<double>(members[at].size())));
    cluster.cohesion = lg(leak / static_cast<double>(members[at].size()) + 0.003);
  });

  const float core = quantile(land.log_reach, 0.1), usual = quantile(land.log_reach, 0.5);
  const float root = std::sqrt(land.dimension);
  std::vector<float> numbers(size * kNumbers);
  for_each_neuron(size, scene.runner, [&](std::size_t site) {
    const Cluster& cluster = clusters[regions.of[site]];
    const float reach = land.log_reach[site];
    float* out = &numbers[site * kNumbers];
    for (const float bits :
         {reach - cluster.core, reach - cluster.usual, reach - cluster.edge, reach - cluster.border,
          reach - cluster.densest, reach - core, reach - usual, reach - land.log_around[site],
          reach - scene.smooth_log_reach[site], reach - land.log_near[site],
          land.log_near[site] - cluster.near}) {
      *out++ = soft(bits * root);
    }
    for (const float number :
         {own[site], land.log_listed[site], scene.synapses.totals[site], cluster.cohesion,
          cluster.size, lg(land.dimension), lg(regions.count)}) {
      *out++ = number;
    }
    std::copy(std::begin(cluster.steps), std::end(cluster.steps), out);
  });
  return numbers;
}

// The network can take a broad cluster beside tight ones for their background.
void spare_broad_clusters(const Scene& scene, const std::vector<Indices>& members,
                          std::vector<float>& odds) {
  std::vector<Centre> centres(members.size());
  std::vector<bool> is_thin;
  for (const Indices& cluster : members) {
    const auto noise =
        std::count_if(cluster.begin(), cluster.end(), [&](auto site) { return odds[site] > 0; });
    is_thin.push_back(2 * std::size_t(noise) > cluster.size());
  }
  const auto thin = static_cast<std::size_t>(std::count(is_thin.begin(), is_thin.end(), true));
  if (thin == 0 || thin == members.size()) return;
  for_each_group(members.size(), odds.size(), scene.runner, [&](std::size_t at) {
    for (const std::int32_t site : members[at])
      centres[at].add(scene.sites.at(site), !scene.land.stray[site]);
  });
  for (std::size_t at = 0; at < members.size(); ++at) {
    if (!is_thin[at] || members[at].size() < scene.sites.lists.width) continue;
    scene.runner.poll();
    const auto lies_within = [&](const Centre& other) {
      return &other != &centres[at] &&
             squared_distance(other, centres[at]) < kSurrounds * centres[at].spread;
    };
    if (std::any_of(centres.begin(), centres.end(), lies_within)) continue;
    for (const std::int32_t site : members[at]) odds[site] = -1;
  }
}

}  // namespace

void find_noise(const Scene& scene, const std::vector<Join>& joins, const Network& network,
                Field& field) {
  const Landscape& land = scene.land;
  const Regions of_basins = joined_below(field.confidence.size(), joins, 0);
  Regions clusters{field.basins, of_basins.count};
  for (std::int32_t& cluster : clusters.of) cluster = of_basins.of[cluster];
  const std::vector<Indices> members = clusters.members();
  std::vector<float> numbers = describe_sites(scene, clusters, members);
  std::vector<float> odds = log_odds(network, numbers, kNumbers, scene.runner);
  spare_broad_clusters(scene, members, odds);
  if (members.size() == 1 && quantile(odds, 0.5) < 0) {
    // With no boundary anywhere, nothing tells a light background from a long tail.
    const float tail = kStrayGap * quantile(land.reach, 0.25);
    for (std::size_t site = 0; site < odds.size(); ++site) {
      if (land.reach[site] < tail) odds[site] = -1;
    }
  }
  if (scene.settings.keep_lessons) field.lessons.sites = std::move(numbers);

  const bool can_tell = !land.few_kinds && field.basins.size() > kDensityNeighbours;
  field.horizon.assign(field.basins.size(), 0);
  for (const Indices& cluster : members) {
    Indices kept;
    double mass = 0;
    float farthest = 0;
    for (const std::int32_t site : cluster) {
      if (land.stray[site] || (can_tell && odds[site] > 0 && !land.heap[site])) continue;
      kept.push_back(site);
      mass += scene.sites.masses[site];
      farthest = std::max(farthest, land.reach[site]);
    }
    // In a stretch of background a few sites are denser by chance.
    if (kept.size() < kCrumbSites && 2 * kept.size() < cluster.size() && members.size() > 1)
      continue;
    const bool is_everything = members.size() == 1 && scene.settings.least_mass == 0;
    if (!is_everything && !land.heap[cluster[0]] && !scene.is_enough(kept.size(), mass)) continue;
    // A new row is noise where the density is a quarter of that at the thinnest member.
    for (const std::int32_t site : kept)
      field.horizon[site] = farthest * two_to(2 / land.dimension);
  }
}

}  // namespace dynaclust::graph
