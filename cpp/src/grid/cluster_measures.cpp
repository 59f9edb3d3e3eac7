// A chosen region's bandwidth, core and numbers.
#include "grid/membership.hpp"

namespace dynaclust {

using namespace constants;

void Members::measure(Cluster& cluster, std::int32_t number, Walker& walker) const {
  const Landscape& landscape = *cluster.proposal.landscape;
  const Region& region = *cluster.proposal.region;
  const auto for_each_member = [&](const auto& visit) {
    for_each_site(space_, landscape, region, [&](std::int32_t site) {
      if (owner_[site] != number) return;
      visit(site, sites_.all[site], space_.grids[finest_[site].grid].neurons[finest_[site].neuron]);
    });
  };
  double variance = 0, rows = 0, own = 0, own_square = 0, own_scale = 0;
  std::size_t members = 0;
  cluster.mass = 1e-20;
  for_each_member([&](std::size_t, const WeighedSite& site, const Neuron& finest) {
    cluster.mass += site.mass, variance += site.variance, rows += site.rows, ++members;
    own += site.mass * finest.own_density, own_square += site.mass * square(finest.own_density);
    own_scale += site.mass * finest.own_scale;
  });
  own /= cluster.mass, own_square /= cluster.mass, own_scale /= cluster.mass;
  const float log_lump = lg(variance / cluster.mass);

  // The bandwidth at which the rest of the core best predicts each of a sample of its sites.
  constexpr int kTried = 14;
  const std::size_t stride = members / 256 + 1;
  std::size_t skipped = stride;
  const int last =
      std::clamp(static_cast<int>(own_scale + 2), landscape.scale, space_.scales() - 1);
  const int first = std::max({last + 1 - kTried, landscape.scale - 1, 0});
  double densities[kTried]{}, core_own = 0, sampled = 1e-20;
  Moments whole, core;
  cluster.origin = region.centre;
  cluster.per_unit = space_.cells_per_unit(last / kBands);
  for_each_member([&](std::size_t index, const WeighedSite& site, const Neuron& finest) {
    const Point point = offset(site.point, cluster.origin, cluster.per_unit);
    whole.add(point, site.mass);
    if (finest.own_density < own - 1e-3) return;
    core.add(point, site.mass);
    core_own += site.mass * finest.own_density;
    if (++skipped < stride) return;
    skipped = 0, sampled += site.mass;
    walker.go_to(finest_[index]);
    for (int scale = first; scale <= last; ++scale) {
      densities[scale - first] += site.mass * walker.density(scale);
    }
  });
  core.mass = std::max(core.mass, 1e-20);
  double best = -Box::kFar;
  for (int scale = first; scale <= last; ++scale) {
    const double density = densities[scale - first] / sampled;
    const double log_count = density + space_.log_volume(float(scale)) - log_lump;
    const double merit = density + kSmoothingBias * log_count;
    if (scale > first && (merit <= best || log_count < lg(kOwnNeighbours / 2))) continue;
    best = merit, cluster.scale = scale, cluster.core_density = static_cast<float>(density);
  }
  cluster.core_own_density = static_cast<float>(core_own / core.mass);
  cluster.whole = {whole, 1.0 / 24, space_.dimensions};
  cluster.core = {core, 1.0 / 24, space_.dimensions};

  const auto count_at = [&](float density) {
    return two_to(density + space_.log_volume(float(cluster.scale)) - log_lump);
  };
  // The root of a count has a standard deviation of a half, and the kernel's tapering adds to the
  // count.
  cluster.significance = static_cast<float>(
      2.5 *
      std::max(std::sqrt(count_at(cluster.core_density)) - std::sqrt(count_at(region.wall)), 0.0));

  const float dense = cluster.core_own_density;
  // The last number compares it with the other clusters, and comes later.
  write_numbers<Cluster::kNumbers - 1>(
      cluster.numbers, space_.dimensions == 1, space_.dimensions == 3, region.odds,
      region.whole_odds, region.part_odds,
      lg(saturated(square(cluster.mass) / (variance + 1e-30), 20 * kAmpleCount)),
      lg(cluster.mass / setting_.mass), lg(std::max(1 - cluster.mass / region.mass, 0.0) + 1e-3),
      lg(std::max(rows / cluster.mass, 1.0)), lg(saturated(count_at(cluster.core_density))),
      std::sqrt(std::max(own_square - square(own), 0.0)), region.wall - dense,
      // How much of its core's ellipsoid it fills: little if it is curved or hollow.
      lg(core.mass) - cluster.core.log_volume - space_.log_volume(float(last / kBands * kBands)) -
          dense,
      lg(0.25 + region.prominence), dense - setting_.background, dense - setting_.own_density[1],
      setting_.coverage, lg(unowned_share_ + 0.002), lg(clusters_.size()));
}

}  // namespace dynaclust
