#include "grid/tree.hpp"

#include <numeric>

#include "dynaclust/union_find.hpp"

namespace dynaclust {
namespace {

using namespace constants;
using Indices = std::vector<std::int32_t>;

bool earlier(const Join& a, const Join& b) { return a.time < b.time; }

// Clusters join where they first touch, on grids no finer than their own, at the density there.
std::vector<Join> join_clusters(const Proposed& proposed, const std::vector<Cluster>& clusters,
                                const std::vector<Membership>& memberships) {
  std::vector<Join> joins;
  if (clusters.size() == 1) return joins;
  const ScaleSpace& space = proposed.space;
  Indices owner_of_site;
  for (const Membership& member : memberships) owner_of_site.push_back(member.cluster);
  const NeuronOwners owners = owners_of_neurons(proposed.sites, space, owner_of_site);
  UnionFind joined(clusters.size());

  for (int number = static_cast<int>(space.grids.size()) - 1; number >= 0; --number) {
    const Grid& grid = space.grids[number];
    std::vector<Join> touching;
    const auto touch = [&](std::int32_t a, std::int32_t b, float input) {
      if (joined.find(a) == joined.find(b)) return;
      touching.push_back({a, b, space.log_volume(float(kBands * number)) - lg(input), 0});
    };
    for (std::size_t index = 0; index < grid.neurons.size(); ++index) {
      const Neuron& here = grid.neurons[index];
      const std::int32_t a = owners[number][index];
      // A cluster can be outvoted in its own cell before it touches any other.
      for (std::int32_t child = here.first_child; child < here.last_child; ++child) {
        if (owners[number + 1][child] != a) touch(a, owners[number + 1][child], here.input[0] / 2);
      }
      if (clusters[a].scale / kBands < number) continue;
      for (auto link = grid.first_link[index]; link < grid.first_link[index + 1]; ++link) {
        const std::int32_t b = owners[number][grid.linked[link]];
        if (b <= a || clusters[b].scale / kBands < number) continue;
        touch(a, b,
              std::min(here.input[0], grid.neurons[grid.linked[link]].input[0]) *
                  std::clamp(kKernel.weight[0][grid.length[link]] / kFullLink, 0.1f, 1.0f));
      }
    }
    std::stable_sort(touching.begin(), touching.end(), earlier);
    for (const Join& join : touching) {
      if (joined.find(join.first) == joined.find(join.second)) continue;
      joined.join(join.first, join.second);
      joins.push_back(join);
    }
  }
  // What remains owns no neuron at all.
  for (std::int32_t cluster = 1; cluster < static_cast<std::int32_t>(clusters.size()); ++cluster) {
    if (joined.find(cluster) == 0) continue;
    joined.join(0, cluster);
    joins.push_back({0, cluster, -clusters[cluster].core_density, 0});
  }
  std::stable_sort(joins.begin(), joins.end(), earlier);
  return joins;
}

// The clusters that are heavy enough, and not both light and hopeless. The sites of the others
// become noise, if that is allowed.
Indices surviving_clusters(const Sites& sites, const std::vector<float>& confidences,
                           const GridOptions& options, std::vector<Membership>& memberships) {
  const std::size_t count = confidences.size();
  std::vector<double> weights(count);
  const auto weigh = [&] {
    std::fill(weights.begin(), weights.end(), 0);
    for (std::size_t site = 0; site < memberships.size(); ++site) {
      if (!memberships[site].is_noise) weights[memberships[site].cluster] += sites.all[site].weight;
    }
    return *std::max_element(weights.begin(), weights.end());
  };
  double heaviest = weigh();
  // Where everything looks like noise, there is one cloud and nothing stands out from it.
  if (!options.noise || heaviest < kFewestRows * sites.unit) {
    for (Membership& member : memberships) member.is_noise = false;
    heaviest = weigh();
  }
  double least =
      std::max(std::min(kFewestRows * sites.unit, heaviest), options.least_weight * (1 - 1e-9));
  if (!options.noise) least = std::min(least, heaviest);
  Indices surviving;
  for (std::size_t cluster = 0; cluster < count; ++cluster) {
    const bool is_hopeless = options.bandwidth == 0 && confidences[cluster] < kLeastConfidence;
    if (is_hopeless && kHostRatio * weights[cluster] < heaviest) weights[cluster] = 0;
    if (weights[cluster] >= least) surviving.push_back(static_cast<std::int32_t>(cluster));
  }
  for (Membership& member : memberships) {
    member.is_noise |= options.noise && weights[member.cluster] < least;
  }
  return surviving;
}

// At each merge the weaker side ends, and keeps as its strength how deep, large and sure it was.
void rank_clusters(Tree& tree, std::vector<float> births, std::vector<double> masses) {
  // The mass of the cluster of a typical row.
  const double usual = std::inner_product(masses.begin(), masses.end(), masses.begin(), 0.0) /
                       std::accumulate(masses.begin(), masses.end(), 0.0);
  UnionFind joined(tree.clusters);
  Indices speaker(tree.clusters), ranking(tree.clusters);
  std::iota(speaker.begin(), speaker.end(), 0);
  ranking = speaker;
  std::vector<float> strength(tree.clusters, std::numeric_limits<float>::infinity()), sureness;
  for (const Leaf& leaf : tree.leaves) sureness.push_back(leaf.confidence);
  for (const Join& join : tree.joins) {
    std::int32_t strong = joined.find(join.first), weak = joined.find(join.second);
    const auto standing = [&](std::int32_t side) {
      return lg(join.time - births[side]) + kConfidencePower * log_odds(sureness[side]) +
             kMergeSizePower * lg(masses[side] / usual);
    };
    if (standing(strong) < standing(weak)) std::swap(strong, weak);
    strength[speaker[weak]] = standing(weak);
    const std::int32_t both = joined.join(strong, weak);
    speaker[both] = speaker[strong];
    births[both] = std::min(births[strong], births[weak]);
    masses[both] = masses[strong] + masses[weak];
    sureness[both] = std::max(sureness[strong], sureness[weak]);
  }
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](auto a, auto b) { return strength[a] > strength[b]; });
  for (const std::int32_t cluster : ranking) {
    // The weakest go by 0.7 on the dial, and the stronger at lower values.
    const float step = std::max(strength[cluster] - kWeakestMerge, 0.0f) / kDialBits;
    tree.resolutions.push_back(cluster == ranking[0] ? 0 : static_cast<float>(two_to(-0.5 - step)));
  }
  tree.ranking = std::move(ranking);
}

}  // namespace

Tree grow_tree(const Proposed& proposed, const std::vector<Cluster>& clusters,
               const std::vector<float>& confidences, const GridOptions& options,
               std::vector<Membership>& memberships, const Runner& runner) {
  const Sites& sites = proposed.sites;
  const std::vector<Join> joins = join_clusters(proposed, clusters, memberships);
  const Indices surviving = surviving_clusters(sites, confidences, options, memberships);
  Tree tree;
  if (surviving.empty()) return tree;
  const Indices leaf_of =
      grow_from_seeds(static_cast<std::int32_t>(clusters.size()), joins, surviving);
  for (const std::int32_t number : surviving) {
    tree.leaves.push_back({clusters[number].significance, confidences[number],
                           clusters[number].scale, tree.clusters++, 1});
  }
  std::vector<float> births(tree.clusters, std::numeric_limits<float>::infinity());
  for (Membership& member : memberships) {
    member.cluster = leaf_of[member.cluster];
    member.rival = member.rival == kNone ? kNone : leaf_of[member.rival];
    if (!member.is_noise)
      births[member.cluster] = std::min(births[member.cluster], -member.density);
  }

  // Densities at two bandwidths can disagree, but no cluster may end before it begins.
  constexpr float kMoment = 1.0f / 64;
  std::vector<float> ends(tree.clusters, std::numeric_limits<float>::infinity());
  for (const Join& join : joins) {
    const std::int32_t a = leaf_of[join.first], b = leaf_of[join.second];
    if (a == b) continue;
    const float time = std::max(join.time, std::max(births[a], births[b]) + kMoment);
    tree.joins.push_back({a, b, time, 0});
    for (const std::int32_t side : {a, b}) ends[side] = std::min(ends[side], time);
  }
  std::stable_sort(tree.joins.begin(), tree.joins.end(), earlier);
  rank_clusters(tree, births, kept_masses(sites, memberships, tree.clusters));

  // Where the densities allow, clusters are whole before any two meet, as SciPy's cuts assume.
  for (std::int32_t cluster = 0; cluster < tree.clusters && !tree.joins.empty(); ++cluster) {
    ends[cluster] = std::min(ends[cluster], std::max(tree.joins[0].time, births[cluster] + 1));
  }
  // Each split is undone before the one that made its leaf.
  std::vector<Join> splits = split_leaves(proposed, options, tree.leaves, memberships, runner);
  ends.resize(tree.leaves.size());
  for (Join& split : splits) {
    const float birth = births[tree.leaves[split.first].cluster];
    split.time = std::max(std::min(split.time, ends[split.first] - kMoment / 4), birth);
    ends[split.first] = ends[split.second] = split.time;
    tree.ranking.push_back(split.second);
    tree.resolutions.push_back(
        std::max(tree.resolutions.back(), tree.leaves[split.second].resolution));
  }
  tree.joins.insert(tree.joins.begin(), splits.rbegin(), splits.rend());
  std::stable_sort(tree.joins.begin(), tree.joins.end(), earlier);
  return tree;
}

}  // namespace dynaclust
