#include "landscape.hpp"

#include <cmath>

#include "blocks.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {
namespace {

// Levina and Bickel's estimate, from the nearer half of the list: the rest runs off the edge of a
// small cluster. Near-duplicates are held to a thousandth of the last distance.
float thinness_at(const Sites& sites, std::size_t site) {
  const std::size_t count = sites.lists.nearest(site, (sites.lists.width + 1) / 2).size();
  if (count < 2) return 1;
  const float* distances = sites.distances.data() + site * sites.lists.width;
  double bits = 0;
  for (std::size_t rank = 0; rank + 1 < count; ++rank) {
    bits -= lg(std::max(1e-3f, (distances[rank] + 1e-30f) / (distances[count - 1] + 1e-30f)));
  }
  return static_cast<float>(bits * M_LN2 / static_cast<double>(count - 1));
}

// Zero unless most sites are one and the same step from their nearest, and further from others.
float lattice_step(const Sites& sites) {
  std::vector<float> steps;
  float longest = 0;
  for (std::size_t site = 0; site < sites.lists.sites; ++site) {
    steps.push_back(sites.mean_distance(site, 1));
    longest = std::max(longest, sites.mean_distance(site, sites.lists.width));
  }
  const float step = quantile(steps, 0) * 1.0001f;
  return steps.size() > 3 && quantile(steps, 0.5) <= step && longest > step ? step : 0;
}

void find_heaps(const Sites& sites, const Settings& settings, Landscape& land) {
  const std::size_t size = sites.lists.sites;
  // Where weights vary widely, a heavy site is nothing special.
  const double heavy =
      kHeapRows * quantile(std::vector(sites.masses.begin(), sites.masses.end()), 0.8);
  const double apart = std::min<double>(kHeapHalvings / land.dimension, lg(kStrayGap / 2));
  for (std::size_t site = 0; site < size; ++site) {
    if (sites.masses[site] < std::max(settings.least_mass, heavy)) continue;
    std::vector<float> around;
    for (const std::int32_t other : sites.lists.nearest(site, kDensityNeighbours)) {
      around.push_back(land.log_near[other]);
    }
    land.heap[site] =
        around.empty() || lg(sites.mean_distance(site, 1)) > quantile(around, 0.5) + apart;
  }
}

}  // namespace

Landscape survey(const Sites& sites, const Settings& settings, const Runner& runner) {
  const std::size_t size = sites.lists.sites;
  const std::vector<float> blank(size);
  Landscape land{
      blank, blank, blank, blank, blank, blank, std::vector<char>(size), std::vector<char>(size)};
  std::vector<double> crowding(size);
  for_each_neuron(size, runner, [&](std::size_t site) {
    const auto near = sites.lists.nearest(site, kDensityNeighbours);
    double mass = sites.masses[site];
    for (const std::int32_t other : near) mass += sites.masses[other];
    crowding[site] = mass / static_cast<double>(near.size() + 1);
    land.log_near[site] = lg(sites.mean_distance(site, kNearNeighbours));
    land.thinness[site] = thinness_at(sites, site);
    land.reach[site] = sites.mean_distance(site, kDensityNeighbours);
    land.log_reach[site] = lg(land.reach[site]);
  });
  land.dimension = 1 / std::clamp(quantile(land.thinness, 0.5), 0.01f, 1.f);
  find_heaps(sites, settings, land);

  // Nearly all of a Gaussian of the user's width lies within this.
  const bool has_width = settings.bandwidth > 0;
  land.longest_link = has_width ? settings.bandwidth * (2 + std::sqrt(land.dimension)) : HUGE_VALF;
  land.few_kinds = size <= kFewKinds && settings.rows_per_mass >= std::max(kHeapRows, size / 2.0);
  if (land.few_kinds && !has_width) land.longest_link = 2 * lattice_step(sites);
  for_each_neuron(size, runner, [&](std::size_t site) {
    float around[kDensityNeighbours]{};
    std::size_t count = 0;
    for (const std::int32_t other : sites.lists.nearest(site, kDensityNeighbours)) {
      around[count++] = land.log_reach[other];
    }
    std::nth_element(around, around + count / 2, around + count);
    land.log_around[site] = around[count / 2];
    const float farthest = std::min(lg(land.longest_link), land.log_around[site] + lg(kStrayGap));
    land.stray[site] =
        size > 1 && !land.few_kinds && !land.heap[site] && land.log_near[site] > farthest;
  });

  const double usual_crowding = quantile(crowding, 0.5);
  const float densest = quantile(land.reach, 0);
  for (std::size_t site = 0; site < size; ++site) {
    land.reach[site] *= two_to(lg(usual_crowding / crowding[site]) / land.dimension);
    if (land.heap[site]) land.reach[site] = densest;
    land.log_reach[site] = lg(land.reach[site]);
    for (const std::int32_t other : sites.lists.nearest(site, kDensityNeighbours)) {
      ++land.log_listed[other];
    }
  }
  for (float& listed : land.log_listed) listed = lg(1 + listed);
  return land;
}

Linked::Linked(const Sites& all, const Landscape& land) : sites(all) {
  if (std::isinf(land.longest_link) && std::count(land.heap.begin(), land.heap.end(), true) == 0)
    return;
  indices_.assign(all.distances.size(), -1);
  distances_.resize(indices_.size());
  for (std::size_t site = 0; site < all.lists.sites; ++site) {
    std::size_t entry = site * all.lists.width, kept = entry;
    for (const std::int32_t other : all.lists.nearest(site, all.lists.width)) {
      const float distance = all.distances[entry++];
      if (land.heap[site] || land.heap[other] || distance > land.longest_link) continue;
      indices_[kept] = other;
      distances_[kept++] = distance;
    }
  }
  sites.lists.indices = indices_;
  sites.distances = distances_;
}

std::vector<float> diffused(std::vector<float> values, const Synapses& synapses, int steps,
                            const Runner& runner) {
  for (int step = 0; step < steps; ++step) {
    const std::vector<float> before = values;
    for_each_neuron(values.size(), runner, [&](std::size_t site) {
      float sum = 0, total = 0;
      for (const auto& [target, weight] : synapses.of(site)) {
        sum += weight * before[target];
        total += weight;
      }
      if (total > 0) values[site] = sum / total;
    });
  }
  return values;
}

}  // namespace dynaclust::graph
