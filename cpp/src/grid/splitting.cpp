// The levels below the chosen clusters.
#include <queue>

#include "grid/tree.hpp"

namespace dynaclust {
namespace {

using namespace constants;

class Splitter {
 public:
  Splitter(const Proposed& proposed, const GridOptions& options, Tree& tree,
           Memberships& memberships)
      : proposed_(proposed),
        sites_(proposed.sites.all),
        least_weight_(options.least_weight),
        leaves_(tree.leaves),
        usual_mass_(tree.usual_mass),
        memberships_(memberships),
        sizes_(leaves_.size()) {
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (!memberships[site].is_noise) sizes_[memberships[site].cluster].add(sites_[site]);
    }
  }

  std::int32_t leaf_around(const Proposal& proposal) const {
    return memberships_[proposal.region->site].cluster;
  }

  // Parts a region from the leaf that holds it, if it is the smaller side and no crumb. Returns
  // how many sites it looked at.
  std::size_t split_off(const Proposal& proposal) {
    const Region& region = *proposal.region;
    const std::int32_t leaf = leaf_around(proposal);
    const Size whole = sizes_[leaf];
    // A handful that the judge half believes in is no crumb, however large the rest.
    const double ample = region.odds > kScreenOdds ? kHandful : whole.mass;
    const double least = std::max<double>(std::min(kLeastPart * whole.mass, ample), kFewestRows);
    if (region.mass > whole.mass || region.mass < least) return 0;

    std::size_t seen = 0;
    const auto fits = [&](const auto& each_site) {
      double within = 0, elsewhere = 0;
      each_site([&](std::int32_t site, float times) {
        const Membership& member = memberships_[site];
        const float mass = times * sites_[site].mass * !member.is_noise;
        ++seen, within += mass * (member.cluster == leaf),
            elsewhere += mass * (member.cluster != leaf);
      });
      return elsewhere <= kMostTaken * region.mass && within <= kLargestPart * whole.mass &&
             within >= least;
    };
    std::vector<std::int32_t> part;
    Size size;
    const ScaleSpace& space = proposed_.space;
    const auto sample = [&](const auto& visit) {
      for_some_sites(space, *proposal.landscape, region, visit);
    };
    const auto gather = [&](const auto& visit) {
      for_each_site(space, *proposal.landscape, region, [&](std::int32_t site) {
        visit(site, 1);
        if (memberships_[site].is_noise || memberships_[site].cluster != leaf) return;
        part.push_back(site);
        size.add(sites_[site]);
      });
    };
    if (fits(sample) && fits(gather)) {
      const float confidence = std::min(probability(region.odds), leaves_[leaf].confidence);
      const float doubt = kWeakestSplit + kSplitSizePower * lg(usual_mass_) - proposal.priority;
      const auto resolution =
          static_cast<float>(two_to(0.5 + std::clamp(doubt / kDialBits, 0.0f, 30.0f)));
      part_from(leaf, part, size, {region.prominence, confidence, 0, 0, resolution},
                -region.saddle);
    }
    return seen;
  }

  // Where the field offers no more, the heaviest leaves are cut across their length.
  void halve_until(std::size_t wanted) {
    if (leaves_.size() >= wanted) return;
    std::vector<std::vector<std::int32_t>> members(leaves_.size());
    for (std::int32_t site = 0; site < static_cast<std::int32_t>(sites_.size()); ++site) {
      if (!memberships_[site].is_noise) members[memberships_[site].cluster].push_back(site);
    }
    std::priority_queue<std::pair<double, std::int32_t>> heaviest;
    for (std::size_t leaf = 0; leaf < sizes_.size(); ++leaf)
      heaviest.push({sizes_[leaf].weight, leaf});
    while (leaves_.size() < wanted && !heaviest.empty()) {
      const std::int32_t leaf = heaviest.top().second;
      heaviest.pop();
      Box box;
      for (const std::int32_t site : members[leaf]) {
        if (sites_[site].weight > 0) box.include(sites_[site].point);
      }
      int axis = 0;
      while (box.side(axis) < box.longest_side()) ++axis;
      double moment = 0;
      for (const std::int32_t site : members[leaf]) {
        moment += sites_[site].weight * (sites_[site].point[axis] - box.low[axis]);
      }
      std::vector<std::int32_t> part, rest;
      Size size;
      for (const std::int32_t site : members[leaf]) {
        const bool beyond =
            (sites_[site].point[axis] - box.low[axis]) * sizes_[leaf].weight > moment;
        (beyond ? part : rest).push_back(site);
        if (beyond) size.add(sites_[site]);
      }
      if (!part_from(leaf, part, size, {0, 0, 0, 0, std::numeric_limits<float>::infinity()},
                     -std::numeric_limits<float>::infinity()))
        continue;
      members[leaf] = std::move(rest);
      members.push_back(std::move(part));
      heaviest.push({sizes_[leaf].weight, leaf});
      heaviest.push({size.weight, joins.back().second});
    }
  }

  std::vector<Join> joins;

 private:
  struct Size {
    double mass = 0, weight = 0;
    std::size_t rows = 0;  // Sites that have weight.
    void add(const WeighedSite& site) {
      mass += site.mass, weight += site.weight, rows += site.weight > 0;
    }
  };

  bool part_from(std::int32_t leaf, const std::vector<std::int32_t>& part, Size size, Leaf made,
                 float time) {
    const Size rest{sizes_[leaf].mass - size.mass, sizes_[leaf].weight - size.weight,
                    sizes_[leaf].rows - size.rows};
    if (!size.rows || !rest.rows || std::min(size.weight, rest.weight) < least_weight_)
      return false;
    const auto number = static_cast<std::int32_t>(leaves_.size());
    for (const std::int32_t site : part) memberships_[site].cluster = number;
    made.scale = leaves_[leaf].scale, made.cluster = leaves_[leaf].cluster;
    leaves_.push_back(made);
    sizes_[leaf] = rest;
    sizes_.push_back(size);
    joins.push_back({leaf, number, time, 0});
    return true;
  }

  const Proposed& proposed_;
  const std::vector<WeighedSite>& sites_;
  const double least_weight_;
  std::vector<Leaf>& leaves_;
  const double usual_mass_;
  Memberships& memberships_;
  std::vector<Size> sizes_;
};

}  // namespace

std::vector<Join> split_leaves(const Proposed& proposed, const GridOptions& options, Tree& tree,
                               Memberships& memberships, const Runner& runner) {
  const std::vector<Leaf>& leaves = tree.leaves;
  // Unless more are asked for, the tree stops at a size and a cost in proportion to the fit's.
  const std::size_t asked = options.clusters, ample = 3 * leaves.size() + 32;
  std::size_t seen = 0;
  Splitter splitter(proposed, options, tree, memberships);
  std::vector<Proposal> proposals = proposals_above(proposed.landscapes, -Box::kFar);
  for (Proposal& proposal : proposals) {
    // A large part of a doubtful cluster goes first.
    proposal.priority += kSplitSizePower * lg(proposal.region->mass) -
                         kOddsPower * log_odds(leaves[splitter.leaf_around(proposal)].confidence);
  }
  sort_best_first(proposals);
  for (const Proposal& proposal : proposals) {
    if (leaves.size() >= asked &&
        (leaves.size() >= ample || seen > 4 * memberships.size() + 50'000))
      break;
    if (const std::size_t more = splitter.split_off(proposal)) {
      seen += more;
      runner.poll();
    }
  }
  splitter.halve_until(asked);
  return std::move(splitter.joins);
}

}  // namespace dynaclust
