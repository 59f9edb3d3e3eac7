#include "tree.hpp"

#include <cmath>
#include <unordered_map>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "centres.hpp"
#include "dynaclust/union_find.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {
namespace {

// A basin that a border runs through becomes one basin on each side.
Regions cut_basins(const Scene& scene, const Regions& pieces) {
  Regions basins = scene.basins;
  if (scene.settings.finest) basins.of = counting(basins.of.size());
  std::unordered_map<std::int64_t, std::int32_t> numbers;
  for_each_polling(basins.of.size(), scene.runner, [&](std::size_t site) {
    const std::int64_t key = std::int64_t{pieces.of[site]} << 32 | basins.of[site];
    basins.of[site] = numbers.try_emplace(key, numbers.size()).first->second;
  });
  basins.count = static_cast<std::int32_t>(numbers.size());
  return basins;
}

class TreeBuilder {
 public:
  TreeBuilder(const Scene& scene, const Division& division, Field& field)
      : scene_(scene),
        division_(division),
        field_(field),
        basins_(cut_basins(scene, division.pieces)),
        sets_(basins_.count),
        parts_(basins_.count),
        piece_of_(basins_.count),
        basin_in_(division.pieces.count) {
    const Sites& sites = scene.sites;
    field.births.assign(basins_.count, HUGE_VALF);
    Centre point;
    for_each_polling(basins_.of.size(), scene.runner, [&](std::size_t site) {
      const std::int32_t basin = basins_.of[site];
      const bool is_noise = field.reach[site] > field.horizon[site];
      // Noise gives a basin a place only if nothing else does.
      point.at.assign(sites.at(site).begin(), sites.at(site).end());
      point.mass = sites.masses[site] * (is_noise ? 1e-30 : 1);
      parts_[basin].centre.absorb(point);
      parts_[basin].mass += is_noise ? 0 : sites.masses[site];
      parts_[basin].seed = basin_in_[division.pieces.of[site]] = basin;
      piece_of_[basin] = division.pieces.of[site];
      field.births[basin] = std::min(field.births[basin], scene.times[site]);
    });
    now_ = *std::max_element(field.births.begin(), field.births.end());
  }

  void build() {
    make(along_links());
    make(within_pieces());
    std::vector<Merge> near_misses = division_.near_misses;
    for (Merge& merge : near_misses) merge = {basin_in_[merge.first], basin_in_[merge.second], 0};
    make(near_misses);
    if (scene_.settings.bandwidth > 0) make(unresolved());
    const std::size_t within_clusters = field_.ranking.size();
    now_ += 1;
    make(by_centres(roots(), 1));

    if (const Part& all = parts_[0]; all.mass > 0) field_.ranking.push_back(all.seed);
    field_.clusters = static_cast<std::int32_t>(field_.ranking.size() - within_clusters);
    std::reverse(field_.ranking.begin(), field_.ranking.end());
    field_.basins = std::move(basins_.of);
  }

 private:
  struct Part {
    Centre centre;
    double mass = 0;        // Noise left out.
    std::int32_t seed = 0;  // The seed of its heavier side.
  };

  // Makes the merges in turn. Together they take one time constant, and longer as their cost rises.
  void make(const std::vector<Merge>& merges) {
    double dearest = 0;
    for (const Merge& merge : merges) {
      Part *heavy = &parts_[sets_.find(merge.first)], *light = &parts_[sets_.find(merge.second)];
      if (heavy == light) continue;
      if (heavy->mass < light->mass) std::swap(heavy, light);
      now_ += 1.0 / merges.size();
      if (light->mass > 0 && light->mass >= scene_.settings.least_mass) {
        field_.ranking.push_back(light->seed);
        if (dearest > 0 && merge.weight > dearest) now_ += std::log(merge.weight / dearest) / 2;
        dearest = std::max<double>(dearest, merge.weight);
      }
      field_.joins.push_back({heavy->seed, light->seed, static_cast<float>(now_), 0});
      heavy->centre.absorb(light->centre);
      heavy->mass += light->mass;
      std::swap(parts_[sets_.join(merge.first, merge.second)], *heavy);
    }
  }

  Indices roots() {
    Indices all;
    for (std::int32_t basin = 0; basin < basins_.count; ++basin) {
      if (sets_.find(basin) == basin) all.push_back(basin);
    }
    return all;
  }

  // Basins merge by their links until each piece has few parts.
  std::vector<Merge> along_links() {
    const Synapses coarse = between(scene_.synapses, basins_, scene_.runner);
    Synapses inside{{0}, {}, coarse.totals};
    std::vector<std::size_t> parts(division_.pieces.count);
    for_each_polling(coarse.size(), scene_.runner, [&](std::size_t basin) {
      for (const auto& link : coarse.of(basin)) {
        if (piece_of_[link.target] == piece_of_[basin]) inside.links.push_back(link);
      }
      inside.offsets.push_back(inside.links.size());
      ++parts[piece_of_[basin]];
    });
    std::vector<Merge> merges;
    for (const Merge& merge : merge_all(std::move(inside), scene_.runner)) {
      if (std::size_t& left = parts[piece_of_[merge.first]]; left > kFewRegions) {
        --left;
        merges.push_back({merge.first, merge.second, 0});
      }
    }
    return merges;
  }

  std::vector<Merge> by_centres(const Indices& parts, double power) const {
    // Past so many, parts that are all noise are not worth a search each: they join the first.
    const bool crowded = parts.size() > kManyParts;
    Indices placed;
    std::vector<Centre> centres;
    std::vector<Merge> merges;
    for (const std::int32_t part : parts) {
      if (crowded && parts_[part].mass == 0 && !placed.empty()) {
        merges.push_back({placed[0], part, 0});
        continue;
      }
      placed.push_back(part);
      centres.push_back(parts_[part].centre);
    }
    for (const Merge& merge : merge_centres(std::move(centres), power, scene_.runner)) {
      merges.push_back({placed[merge.first], placed[merge.second], merge.weight});
    }
    return merges;
  }

  std::vector<Merge> within_pieces() {
    std::vector<Indices> parts(division_.pieces.count);
    for (const std::int32_t root : roots()) parts[piece_of_[root]].push_back(root);
    std::vector<Merge> all;
    for (const Indices& piece : parts) {
      float dearest = 0;
      for (Merge merge : by_centres(piece, kPartMassPower)) {
        merge.weight = dearest = std::max(dearest, merge.weight);
        all.push_back(merge);
      }
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const Merge& a, const Merge& b) { return a.weight < b.weight; });
    return all;
  }

  // Two Gaussians of the user's bandwidth have one peak if they are less than two widths apart.
  std::vector<Merge> unresolved() const {
    Indices peaks;
    for (const Indices& cluster : division_.clusters.members()) {
      const std::int32_t peak =
          *std::min_element(cluster.begin(), cluster.end(),
                            [&](auto a, auto b) { return scene_.times[a] < scene_.times[b]; });
      if (field_.horizon[peak] > 0) peaks.push_back(peak);
    }
    std::vector<Merge> merges;
    UnionFind near(peaks.size());
    for (std::int32_t first = 0; first < static_cast<std::int32_t>(peaks.size()); ++first) {
      scene_.runner.poll();
      for (std::int32_t second = 0; second < first; ++second) {
        const double squared =
            squared_distance(scene_.sites.at(peaks[first]), scene_.sites.at(peaks[second]));
        if (std::sqrt(squared) >= 2 * scene_.settings.bandwidth ||
            near.find(first) == near.find(second))
          continue;
        near.join(first, second);
        merges.push_back({basins_.of[peaks[first]], basins_.of[peaks[second]], 0});
      }
    }
    return merges;
  }

  const Scene& scene_;
  const Division& division_;
  Field& field_;
  Regions basins_;
  UnionFind sets_;
  std::vector<Part> parts_;  // At the root of each set.
  Indices piece_of_;         // Each basin.
  Indices basin_in_;         // Each piece.
  double now_ = 0;
};

}  // namespace

void build_tree(const Scene& scene, const Division& division, Field& field) {
  TreeBuilder(scene, division, field).build();
}

}  // namespace dynaclust::graph
