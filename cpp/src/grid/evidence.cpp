#include "grid/evidence.hpp"

#include <cmath>

#include "grid/background.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {

using namespace heuristics;

Evidence::Evidence(const Landscape& landscape, double least_mass, double background_level,
                   bool inner)
    : landscape_(landscape),
      tree_(landscape.tree),
      least_mass_(least_mass),
      background_(background_level),
      log_area_(std::log(std::max(landscape.rung->area, 1.0))),
      inner_(inner) {}

double Evidence::height(std::int32_t node) const {
  const double body = landscape_.reliefs[node].body;
  return body + kPeakShare * (tree_.peak_of(node).level - body);
}

double Evidence::valley_significance(std::int32_t node) const {
  // The root of a Poisson count has a standard deviation of 1/2, whatever its mean.
  const Relief& relief = landscape_.reliefs[node];
  const double depth = std::sqrt(height(node) / relief.lump + kSoftening) -
                       std::sqrt(kRipple * relief.saddle / relief.lump + kSoftening);
  return std::sqrt(2.0) * depth * std::pow(1 + relief.valley, kValleyPower);
}

double Evidence::island_significance(std::int32_t node) const {
  const Relief& relief = landscape_.reliefs[node];
  if (background_ == 0 || relief.saddle > kShoreA * background_ + kShoreB * relief.lump)
    return -Box::kFar;
  return above_background(*landscape_.rung, tree_.peak_of(node).level, relief.lump,
                          std::max(kIslandContrast * background_, kIslandSaddle * relief.saddle));
}

double Evidence::significance(std::int32_t node) const {
  return std::max(valley_significance(node), island_significance(node));
}

double Evidence::margin(std::int32_t node) const {
  const auto& region = tree_[node];
  if (region.mass < least_mass_) return -Box::kFar;
  const double lump = landscape_.reliefs[node].lump;
  const double as_island =
      region.mass < kFewestExcited * lump
          ? -Box::kFar
          : island_significance(node) - kIslandBar - kIslandBarPerArea * log_area_;
  if (region.excited < kFewestExcited * lump) return as_island;
  const double share = region.excited / tree_[tree_.root()].mass;
  const double bar =
      kBar + kBarPerArea * log_area_ + kBarPerShare * std::log(share) + inner_ * kInnerBar;
  return std::max(valley_significance(node) - bar, as_island);
}

Nodes Evidence::clusters(double highest_saddle) const {
  return select_every_split(tree_, [&](std::int32_t node) {
    return landscape_.reliefs[node].saddle < highest_saddle && margin(node) > 0;
  });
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
    const double depth = std::clamp(1 - landscape_.reliefs[node].saddle / height(node), 0.01, 1.0);
    merit -= shares[cluster] * std::log(shares[cluster]) * std::pow(depth, kDepthPower) *
             std::pow(std::log1p(std::max(significance(node), 0.0)), kEvidencePower);
  }
  return merit * std::exp(kAreaPower * log_area_);
}

std::pair<double, Nodes> Evidence::best_split() const {
  std::pair<double, Nodes> best{-Box::kFar, {}};
  for (std::int32_t node = tree_.basin_count(); node <= tree_.root(); ++node) {
    const std::int32_t left = tree_[node].left, right = tree_[node].right;
    const double smaller = std::min(tree_[left].mass, tree_[right].mass);
    if (smaller < std::max(least_mass_, 0.5)) continue;
    const double weaker = std::min(significance(left), significance(right));
    const double claim =
        weaker - (kBarPerArea + kForcedArea) * log_area_ + kForcedMass * std::log(smaller);
    if (claim > best.first) best = {claim, {left, right}};
  }
  return best;
}

}  // namespace dynaclust
