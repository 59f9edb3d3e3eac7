#include <cmath>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/union_find.hpp"
#include "heuristics.hpp"
#include "stages.hpp"

namespace dynaclust::graph {
namespace {

constexpr std::size_t kNumbers = 7;
constexpr float kWeakest = -12;

float strength_at(float distance) { return kPlain + lg(1 + distance); }

// Heights are strengths, bent so as not to fall below zero.
void to_heights(std::vector<Join>& joins) {
  float height = 0;
  for (Join& join : joins) join.time = height = std::max(height, lg(1 + two_to(join.time)));
}

// Joins for the parts that no link joins, or only a plain boundary: by the distance between them.
// At a bandwidth, those between all the clusters go by the distance between their peaks.
std::vector<Join> completed(const Scene& scene, std::vector<Join> joins, const Field& field) {
  const float bandwidth = scene.settings.bandwidth;
  const float plain = bandwidth > 0 ? 0 : kPlain;
  const Regions parts = joined_below(field.confidence.size(), joins, plain);
  joins.resize(field.confidence.size() - parts.count);
  Indices peak(parts.count, kNone);
  std::vector<Centre> centres(parts.count);
  for_each_polling(field.basins.size(), scene.runner, [&](std::int32_t site) {
    const std::int32_t part = parts.of[field.basins[site]];
    const auto thinness = [&](std::int32_t at) {
      return std::pair(field.horizon[at] == 0, scene.smooth_log_reach[at]);
    };
    if (peak[part] == kNone || thinness(site) < thinness(peak[part])) peak[part] = site;
    if (bandwidth == 0 && field.horizon[site] > 0) {
      centres[part].add(scene.sites.at(site), scene.sites.masses[site]);
    }
  });
  for (std::int32_t part = 0; part < parts.count; ++part) {
    if (centres[part].mass > 0) continue;
    centres[part].add(scene.sites.at(peak[part]), field.horizon[peak[part]] > 0 ? 1 : 1e-30);
  }
  for (const Join& join : merge_centres(std::move(centres), bandwidth == 0, scene.runner)) {
    // Two Gaussians have one peak if they are less than two widths apart.
    const float strength = bandwidth > 0 ? lg(join.time / (2 * bandwidth)) : strength_at(join.time);
    joins.push_back(
        {field.basins[peak[join.first]], field.basins[peak[join.second]], strength, kNone});
  }
  std::stable_sort(joins.begin(), joins.end(), [](auto& a, auto& b) { return a.time < b.time; });
  return joins;
}

struct Part {
  double sites = 0, mass = 0;  // Noise left out.
  std::int32_t seed = 0;       // The seed of its heavier side.
  float inner = kWeakest;      // The strength of the last split that it has undone.
  bool is_rated = false;
};

}  // namespace

void build_tree(const Scene& scene, const std::vector<Join>& joins, const Network& confidence,
                Field& field) {
  const std::size_t basins = field.confidence.size();
  std::vector<Part> parts(basins);
  double all_mass = 0;
  for (std::size_t site = 0; site < field.basins.size(); ++site) {
    Part& part = parts[field.basins[site]];
    part.seed = field.basins[site];
    if (field.horizon[site] == 0) continue;
    ++part.sites;
    part.mass += scene.sites.masses[site];
    all_mass += scene.sites.masses[site];
  }

  std::vector<float> numbers(basins * kNumbers), strengths;
  // A seed is rated by the chosen cluster that it is in, or else by its side of its own split.
  const auto rate = [&](Part& part, float outer, float significance) {
    if (std::exchange(part.is_rated, true)) return;
    const float row[kNumbers]{outer,
                              part.inner,
                              lg(part.sites),
                              lg(part.mass / all_mass),
                              lg(1 + significance),
                              lg(scene.land.dimension),
                              std::min(13.f, lg(field.basins.size()))};
    std::copy_n(row, kNumbers, &numbers[part.seed * kNumbers]);
    field.significance[part.seed] = significance;
  };
  UnionFind sets(basins);
  field.joins = completed(scene, joins, field);
  for (Join& join : field.joins) {
    Part *heavy = &parts[sets.find(join.first)], *light = &parts[sets.find(join.second)];
    if (heavy->mass < light->mass) std::swap(heavy, light);
    const float strength = std::max(join.time, kWeakest);
    if (light->mass > 0 && light->mass >= scene.settings.least_mass) {
      // With no link across, all of a girth counts, and that is about a quarter of the sites.
      const auto significance = [&](const Part* part) {
        return join.level < 0 ? static_cast<float>(std::sqrt(part->sites)) : join.level;
      };
      rate(*light, strength, significance(light));
      if (strength >= 0) rate(*heavy, strength, significance(heavy));
      heavy->inner = strength;
      field.ranking.push_back(light->seed);
      strengths.push_back(strength);
    }
    heavy->sites += light->sites;
    heavy->mass += light->mass;
    parts[sets.join(join.first, join.second)] = *heavy;
  }
  to_heights(field.joins);
  if (parts[0].mass == 0) return;
  rate(parts[0], -kWeakest, static_cast<float>(std::sqrt(parts[0].sites)));
  field.ranking.push_back(parts[0].seed);
  std::reverse(field.ranking.begin(), field.ranking.end());
  std::reverse(strengths.begin(), strengths.end());

  const auto chosen =
      1 + std::count_if(strengths.begin(), strengths.end(), [](float s) { return s >= 0; });
  field.resolutions = {0};
  for (const float strength : strengths) {
    const double count = static_cast<double>(field.resolutions.size() + 1) / chosen;
    field.resolutions.push_back(std::pow(count * std::exp2(-strength), kDialPower));
  }

  const Indices cluster =
      grow_from_seeds(basins, field.joins, {field.ranking.data(), std::size_t(chosen)});
  for (std::size_t basin = 0; basin < basins; ++basin) {
    field.significance[basin] = field.significance[field.ranking[cluster[basin]]];
  }
  const std::vector<float> odds = log_odds(confidence, numbers, kNumbers, scene.runner);
  for (const std::int32_t seed : field.ranking) {
    field.confidence[seed] = probability(odds[seed]);
    if (!scene.settings.keep_lessons) continue;
    std::copy_n(&numbers[seed * kNumbers], kNumbers, std::back_inserter(field.lessons.seeds));
  }
}

std::vector<Join> join_by_distance(const Sites& sites, const Regions& clusters,
                                   const Runner& runner) {
  require(clusters.count > 0 && clusters.of.size() == sites.lists.sites &&
              sites.masses.size() == sites.lists.sites,
          "each site needs a mass and a cluster");
  std::vector<Centre> centres(clusters.count);
  for (std::size_t site = 0; site < clusters.of.size(); ++site) {
    require(clusters.of[site] < clusters.count, "there is no cluster ", clusters.of[site]);
    if (clusters.of[site] >= 0) centres[clusters.of[site]].add(sites.at(site), sites.masses[site]);
  }
  std::vector<Join> joins = merge_centres(std::move(centres), true, runner);
  for (Join& join : joins) join.time = strength_at(join.time);
  to_heights(joins);
  return joins;
}

}  // namespace dynaclust::graph
