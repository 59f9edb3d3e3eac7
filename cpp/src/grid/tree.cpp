#include "grid/tree.hpp"

#include <numeric>

#include "dynaclust/union_find.hpp"

namespace dynaclust {
namespace {

using namespace constants;
using Indices = std::vector<std::int32_t>;

bool earlier(const Join& a, const Join& b) { return a.time < b.time; }

// The seams at which clusters first touch, densest first.
std::vector<Seam> spanning(const std::vector<Seam>& seams, std::size_t clusters) {
  UnionFind joined(clusters);
  std::vector<Seam> kept;
  for (const Seam& seam : seams) {
    if (joined.find(seam.sides[0]) == joined.find(seam.sides[1])) continue;
    joined.join(seam.sides[0], seam.sides[1]);
    kept.push_back(seam);
  }
  std::stable_sort(kept.begin(), kept.end(),
                   [](const Seam& a, const Seam& b) { return a.density > b.density; });
  return kept;
}

// Two clusters meet, with these odds in bits of being one.
struct Meeting {
  Join join;
  float odds;
};

// The clusters that are heavy enough, and no patch of noise. The sites of the others
// become noise, if that is allowed.
Indices surviving_clusters(const Sites& sites, const std::vector<Cluster>& clusters,
                           const GridOptions& options, Memberships& memberships) {
  const std::size_t count = clusters.size();
  std::vector<double> weights(count);
  const auto weigh = [&] {
    std::fill(weights.begin(), weights.end(), 0);
    for (std::size_t site = 0; site < memberships.size(); ++site) {
      weights[memberships[site].cluster] += sites.all[site].weight * !memberships[site].is_noise;
    }
    for (std::size_t cluster = 0; cluster < count; ++cluster)
      weights[cluster] *= !clusters[cluster].is_noise;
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
  const auto survives = [&](std::size_t cluster) {
    return weights[cluster] >= least && weights[cluster] > 0;
  };
  Indices surviving;
  for (std::size_t cluster = 0; cluster < count; ++cluster) {
    if (survives(cluster)) surviving.push_back(static_cast<std::int32_t>(cluster));
  }
  for (Membership& member : memberships)
    member.is_noise |= options.noise && !survives(member.cluster);
  return surviving;
}

// At each merge the weaker side ends, and keeps as its strength how deep and large it was, and how
// plain the seam.
void rank_clusters(Tree& tree, const std::vector<Meeting>& meetings, std::vector<float> births) {
  std::vector<double> masses = tree.masses;
  UnionFind joined(tree.clusters);
  Indices speaker(tree.clusters), ranking(tree.clusters);
  std::iota(speaker.begin(), speaker.end(), 0);
  ranking = speaker;
  std::vector<float> strength(tree.clusters, std::numeric_limits<float>::infinity());
  for (const auto& [join, odds] : meetings) {
    std::int32_t strong = joined.find(join.first), weak = joined.find(join.second);
    const auto standing = [&, time = join.time](std::int32_t side) {
      return lg(time - births[side]) + kMergeSizePower * lg(masses[side] / tree.usual_mass);
    };
    if (standing(strong) < standing(weak)) std::swap(strong, weak);
    strength[speaker[weak]] = standing(weak) - kOddsPower * odds;
    const std::int32_t both = joined.join(strong, weak);
    speaker[both] = speaker[strong];
    births[both] = std::min(births[strong], births[weak]);
    masses[both] = masses[strong] + masses[weak];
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

Tree grow_tree(const Proposed& proposed, Settled& settled, const GridOptions& options,
               const Runner& runner) {
  const Sites& sites = proposed.sites;
  const std::vector<Cluster>& clusters = settled.clusters;
  Memberships& memberships = settled.memberships;
  const std::vector<Seam> seams = spanning(settled.seams, clusters.size());
  std::vector<Join> joins;
  for (const Seam& seam : seams) joins.push_back({seam.sides[0], seam.sides[1], -seam.density, 0});
  const Indices surviving = surviving_clusters(sites, clusters, options, memberships);
  Tree tree;
  if (surviving.empty()) return tree;
  const Indices leaf_of =
      grow_from_seeds(static_cast<std::int32_t>(clusters.size()), joins, surviving);
  for (const std::int32_t number : surviving) {
    tree.leaves.push_back({clusters[number].significance, clusters[number].confidence,
                           clusters[number].scale, tree.clusters++, 1});
  }
  std::vector<float> births(tree.clusters, std::numeric_limits<float>::infinity());
  tree.masses.resize(tree.clusters);
  for (std::size_t site = 0; site < memberships.size(); ++site) {
    Membership& member = memberships[site];
    member.cluster = leaf_of[member.cluster];
    member.rival = member.rival == kNone ? kNone : leaf_of[member.rival];
    if (member.is_noise) continue;
    births[member.cluster] = std::min(births[member.cluster], -member.density);
    tree.masses[member.cluster] += sites.all[site].mass;
  }
  const std::vector<double>& masses = tree.masses;
  tree.usual_mass = std::inner_product(masses.begin(), masses.end(), masses.begin(), 0.0) /
                    std::accumulate(masses.begin(), masses.end(), 0.0);

  // Densities at two bandwidths can disagree, but no cluster may end before it begins.
  constexpr float kMoment = 1.0f / 64;
  std::vector<float> ends(tree.clusters, std::numeric_limits<float>::infinity());
  std::vector<Meeting> meetings;
  for (const Seam& seam : seams) {
    const std::int32_t a = leaf_of[seam.sides[0]], b = leaf_of[seam.sides[1]];
    if (a == b) continue;
    const float time = std::max(-seam.density, std::max(births[a], births[b]) + kMoment);
    meetings.push_back({{a, b, time, 0}, seam.odds});
    for (const std::int32_t side : {a, b}) ends[side] = std::min(ends[side], time);
  }
  std::stable_sort(meetings.begin(), meetings.end(),
                   [](const Meeting& a, const Meeting& b) { return earlier(a.join, b.join); });
  for (const Meeting& meeting : meetings) tree.joins.push_back(meeting.join);
  rank_clusters(tree, meetings, births);

  // Where the densities allow, clusters are whole before any two meet, as SciPy's cuts assume.
  for (std::int32_t cluster = 0; cluster < tree.clusters && !tree.joins.empty(); ++cluster) {
    ends[cluster] = std::min(ends[cluster], std::max(tree.joins[0].time, births[cluster] + 1));
  }
  // Each split is undone before the one that made its leaf.
  std::vector<Join> splits = split_leaves(proposed, options, tree, memberships, runner);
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
