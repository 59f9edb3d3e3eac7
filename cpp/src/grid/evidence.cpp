#include "grid/evidence.hpp"

#include <cmath>

#include "grid/heuristics.hpp"

namespace dynaclust {

using namespace heuristics;

Evidence::Evidence(const Landscape& landscape, const Standard& standard)
    : landscape_(landscape),
      tree_(landscape.tree),
      standard_(standard),
      background_level_(standard.background.level_on(*landscape.rung)),
      log_area_(std::log(std::max(landscape.rung->area, 1.0))) {}

double Evidence::height(std::int32_t node) const {
  const double body = landscape_.reliefs[node].body;
  return body + kPeakShare * (tree_.peak_of(node).level - body);
}

double Evidence::contrast(std::int32_t node) const {
  if (node == tree_.root()) return 1;
  const double softened = height(node) + kContrastSoftening * landscape_.reliefs[node].lump;
  return std::clamp(height(tree_.sibling(node)) / softened, 1.0, kMostContrast);
}

double Evidence::thinness(std::int32_t node) const {
  if (landscape_.rung->shape.dimensions() == 1) return kThinnessOfLine;
  return std::max(landscape_.reliefs[node].thinness, 1.0f);
}

double Evidence::valley_significance(std::int32_t node) const {
  // The root of a Poisson count has a standard deviation of 1/2, whatever its mean, and each
  // kernel along the valley is one more look at it.
  const Relief& relief = landscape_.reliefs[node];
  const double ripple = 1 + kRipple / std::pow(contrast(node), kRipplePower);
  const double depth = std::sqrt(height(node) / relief.lump + kSoftening) -
                       std::sqrt(ripple * relief.saddle / relief.lump + kSoftening);
  return depth * std::sqrt(2 * (1 + relief.valley));
}

double Evidence::island_significance(std::int32_t node) const {
  const Relief& relief = landscape_.reliefs[node];
  if (!standard_.islands || !standard_.background.heavy || background_level_ > kIslandLevel ||
      relief.saddle > kShoreLevels * background_level_ + kShoreCounts * relief.lump) {
    return -Box::kFar;
  }
  return above_background(
      *landscape_.rung, tree_.peak_of(node).level, relief.lump,
      std::max(kIslandContrast * background_level_, kIslandSaddle * relief.saddle));
}

double Evidence::significance(std::int32_t node) const {
  return std::max(valley_significance(node), island_significance(node));
}

double Evidence::valley_margin(std::int32_t node) const {
  const Rung& rung = *landscape_.rung;
  const Relief& relief = landscape_.reliefs[node];
  const auto& region = tree_[node];
  const double fewest = kFewestPerRoot * std::sqrt(tree_[tree_.root()].mass / relief.lump);
  if (region.excited < std::max(kFewestInCluster, fewest) * relief.lump ||
      (background_level_ > 0 && height(node) < kAboveBackground * background_level_ + rung.own)) {
    return -Box::kFar;
  }

  // Chance gets a try in each kernel, and does best where a single gap is enough to cut the data.

  const double per_try =
      kBarPerTry + kBarIfThin * std::log(thinness(node)) + kBarIfIsolated * standard_.isolated;

  // Chance makes bumps on a tail, but not a wide plateau beside something much denser.
  const double kernels = region.excited / (height(node) + kContrastSoftening * relief.lump);
  const bool may_be_plateau = background_level_ == 0 && rung.shape.dimensions() > 1;
  const double credit = may_be_plateau * kPlateauCredit * std::log(contrast(node)) *
                        std::log(std::max(kernels / kKernelsInBump, 1.0));
  return valley_significance(node) + credit - kBar - per_try * log_area_;
}

Nodes Evidence::clusters(double spare) const {
  const double highest_saddle = standard_.highest_saddle * landscape_.rung->kernel_volume();
  return select_every_split(tree_, [&](std::int32_t node) {
    const Relief& relief = landscape_.reliefs[node];
    if (tree_[node].mass < std::max(standard_.least_mass, kFewestInCluster * relief.lump) ||
        relief.saddle > highest_saddle) {
      return false;
    }
    const std::int32_t other = tree_.sibling(node);
    const bool is_host = host_of(other) == node && valley_margin(other) > spare + kSpikeSpare;
    return valley_margin(node) > spare || is_host ||
           island_significance(node) > standard_.background.island_bar;
  });
}

double Evidence::island_bar() const {
  std::vector<double> best(tree_.basin_count(), 0);
  for (std::int32_t node = 0; node < tree_.root(); ++node) {
    double& of_peak = best[tree_[node].peak];
    if (tree_[node].mass >= kFewestInCluster * landscape_.reliefs[node].lump)
      of_peak = std::max(of_peak, island_significance(node));
  }
  // Each island found is reason to expect more, as in control of the false discovery rate.
  std::sort(best.begin(), best.end(), std::greater());
  const auto bar = [&](std::size_t found) {
    return std::max(kIslandBar + kIslandBarPerTry * (log_area_ - std::log(found + 1.0)),
                    kLeastIslandBar);
  };
  std::size_t found = 0;
  while (found < best.size() && best[found] > bar(found)) ++found;
  return bar(found);
}

std::int32_t Evidence::host_of(std::int32_t node) const {
  const std::int32_t other = tree_.sibling(node);
  const double saddle = landscape_.reliefs[node].saddle;
  const bool is_spike = background_level_ == 0 &&
                        tree_.peak_of(node).level > kSpikeContrast * tree_.peak_of(other).level &&
                        thinness(other) < kHostThinness && saddle > kHostFlatness * height(other) &&
                        tree_[other].excited > kHostMass * tree_[node].excited;
  return is_spike ? other : kNone;
}

double Evidence::merit(const Nodes& nodes) const {
  if (nodes.size() < 2) return 0;
  const auto cluster_of =
      grow_from_seeds(tree_.basin_count(), tree_.joins(), seeds_of(tree_, nodes));
  std::vector<double> shares(nodes.size());
  for (std::int32_t basin = 0; basin < tree_.basin_count(); ++basin) {
    shares[cluster_of[basin]] += tree_[basin].mass / tree_[tree_.root()].mass;
  }
  // The partition's entropy, with each cluster's part discounted if its valley is shallow or
  // unsure.
  double merit = 0;
  for (std::size_t cluster = 0; cluster < nodes.size(); ++cluster) {
    const std::int32_t node = nodes[cluster];
    const double depth = std::max(1 - landscape_.reliefs[node].saddle / height(node), 0.01);
    const double sureness = std::log1p(std::max(significance(node), 0.01));
    merit -= shares[cluster] * std::log(shares[cluster]) * depth * sureness;
  }
  return merit;
}

std::pair<double, Nodes> Evidence::best_split() const {
  std::pair<double, Nodes> best{-Box::kFar, {}};
  for (std::int32_t node = tree_.basin_count(); node <= tree_.root(); ++node) {
    const std::int32_t left = tree_[node].left, right = tree_[node].right;
    const double smaller = std::min(tree_[left].mass, tree_[right].mass);
    if (smaller < std::max(standard_.least_mass, 0.5)) continue;
    const double weaker = std::min(significance(left), significance(right));
    const double claim = weaker + kForcedPerSize * std::log(smaller) - kForcedPerTry * log_area_;
    if (claim > best.first) best = {claim, {left, right}};
  }
  return best;
}

}  // namespace dynaclust
