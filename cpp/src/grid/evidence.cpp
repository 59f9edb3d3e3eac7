#include "grid/evidence.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "dynaclust/union_find.hpp"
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

double Evidence::valley_significance(std::int32_t node, const Relief& relief) const {
  // The root of a Poisson count has a standard deviation of 1/2, whatever its mean, and each
  // kernel along the valley is one more look at it.
  const double ripple = 1 + kRipple / contrast(node);
  const double depth = std::sqrt(height(node) / relief.lump + kSoftening) -
                       std::sqrt(ripple * relief.saddle / relief.lump + kSoftening);
  return depth * std::sqrt(2 * (1 + relief.valley) / landscape_.rung->dispersion);
}

double Evidence::island_significance(std::int32_t node) const {
  const Relief& relief = landscape_.reliefs[node];
  if (!standard_.islands || !standard_.background.heavy || background_level_ > kIslandLevel ||
      relief.saddle > kShoreLevels * background_level_ + kShoreCounts * relief.lump) {
    return -Box::kFar;
  }
  // The tail of a much denser cluster breaks into specks that are no islands.
  const double neighbour = node == tree_.root() ? 0 : tree_.peak_of(tree_.sibling(node)).level;
  if (tree_[node].mass < kSpeckPerRoot * std::sqrt(neighbour * relief.lump)) return -Box::kFar;
  return above_background(
      *landscape_.rung, tree_.peak_of(node).level, relief.lump,
      std::max(kIslandContrast * background_level_, kIslandSaddle * relief.saddle));
}

double Evidence::significance(std::int32_t node) const {
  return std::max(valley_significance(node, landscape_.reliefs[node]), island_significance(node));
}

double Evidence::bar(std::int32_t node) const {
  // Chance gets a try in each kernel, and does best where a single gap is enough to cut the data.

  const double per_try =
      kBarPerTry + kBarIfThin * std::log(thinness(node)) + kBarIfIsolated * standard_.isolated;
  return kBar + per_try * log_area_;
}

double Evidence::plateau_credit(std::int32_t node) const {
  // Chance makes bumps on a tail, but not a wide plateau beside something much denser.
  if (tree_[node].mass < kPlateauShare * tree_[tree_.sibling(node)].mass) return -kBarIfSpeck;
  if (background_level_ > 0 || landscape_.rung->shape.dimensions() == 1) return 0;
  const double kernels =
      tree_[node].excited / (height(node) + kContrastSoftening * landscape_.reliefs[node].lump);
  return kPlateauCredit * std::log(contrast(node)) *
         std::log(std::max(kernels / kKernelsInBump, 1.0));
}

double Evidence::valley_margin(std::int32_t node) const {
  const Rung& rung = *landscape_.rung;
  const Relief& relief = landscape_.reliefs[node];
  const auto& region = tree_[node];
  const double fewest = kFewestPerRoot * std::sqrt(tree_[tree_.root()].mass / relief.lump);
  // A curve thickens and thins along its length; only a gap divides it.
  if (rung.is_curves && relief.saddle > kCurveDepth * height(node)) return -Box::kFar;
  if (region.excited < std::max(kFewestInCluster, fewest) * relief.lump ||
      (background_level_ > 0 && height(node) < kAboveBackground * background_level_ + rung.own)) {
    return -Box::kFar;
  }

  return valley_significance(node, relief) + plateau_credit(node) - bar(node);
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
  const double peak = tree_.peak_of(node).level, host_peak = tree_.peak_of(other).level;
  const bool is_spike = background_level_ == 0 &&
                        (peak > kSpikeContrast * host_peak ||
                         peak - saddle > kSpikeProminence * (host_peak - saddle)) &&
                        thinness(other) < kHostThinness && saddle > kHostFlatness * height(other) &&
                        tree_[other].mass > kHostMass * tree_[node].mass;
  return is_spike ? other : kNone;
}

std::vector<std::int32_t> Evidence::mend_curves(const Nodes& nodes,
                                                Span<const std::int32_t> node_of_basin) const {
  std::map<std::pair<std::int32_t, std::int32_t>, std::pair<float, BorderSums>> shared;
  const Borders& borders = landscape_.borders;
  for (std::size_t border = 0; border < borders.joins.size(); ++border) {
    const std::int32_t a = node_of_basin[borders.joins[border].first],
                       b = node_of_basin[borders.joins[border].second];
    if (a == b) continue;
    auto& [saddle, sums] = shared[std::minmax(a, b)];
    saddle = std::max(saddle, borders.joins[border].level);
    sums.level += borders.sums[border].level;
    sums.wide += borders.sums[border].wide;
  }
  UnionFind curves(nodes.size());
  for (const auto& [pair, border] : shared) {
    bool is_gap = false, both_long = true;
    for (const std::int32_t node : {nodes[pair.first], nodes[pair.second]}) {
      Relief relief = landscape_.reliefs[node];
      both_long &= tree_[node].excited > kCurveKernels * height(node);
      const bool is_near = border.first > kGapNearness * relief.saddle;
      relief.saddle = border.first;
      relief.face(border.second, *landscape_.rung);
      is_gap |=
          is_near && relief.valley < kGapLength && valley_significance(node, relief) < bar(node);
    }
    if (is_gap && both_long) curves.join(pair.first, pair.second);
  }
  std::vector<std::int32_t> firsts;
  for (std::size_t index = 0; index < nodes.size(); ++index)
    firsts.push_back(curves.find(static_cast<std::int32_t>(index)));
  return firsts;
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
    const double weaker = std::min(significance(left) + plateau_credit(left),
                                   significance(right) + plateau_credit(right));
    // Among splits that have no evidence to speak of, size decides.
    const double claim = std::max(weaker, 1 + kForcedDoubt * (weaker - 1)) + std::log(smaller);
    if (claim > best.first) best = {claim, {left, right}};
  }
  return best;
}

}  // namespace dynaclust
