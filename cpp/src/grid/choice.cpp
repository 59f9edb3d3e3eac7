#include "grid/choice.hpp"

namespace dynaclust {

using namespace constants;

std::vector<Proposal> proposals_above(const Landscapes& landscapes, double odds) {
  std::vector<Proposal> proposals;
  for (const Landscape& landscape : landscapes) {
    for (const Region& region : landscape.regions) {
      if (region.odds > odds) proposals.push_back({&landscape, &region, region.odds});
    }
  }
  return proposals;
}

void sort_best_first(std::vector<Proposal>& proposals) {
  std::stable_sort(proposals.begin(), proposals.end(),
                   [](const Proposal& a, const Proposal& b) { return a.priority > b.priority; });
}

Choice pack(const Sites& sites, const ScaleSpace& space, const Landscapes& landscapes) {
  std::vector<Proposal> proposals = proposals_above(landscapes, kClusterOdds);
  const bool is_desperate = proposals.empty();
  if (is_desperate) proposals = proposals_above(landscapes, -Box::kFar);
  sort_best_first(proposals);
  if (is_desperate && !proposals.empty()) proposals.resize(1);
  Choice choice{{}, std::vector<std::int32_t>(sites.all.size(), kNone)};
  // The sites of sure regions that came second to one much like them. They start no cluster.
  std::vector<char> is_claimed(sites.all.size());
  for (const Proposal& proposal : proposals) {
    const Region& region = *proposal.region;
    const bool is_sure = region.odds > kSureOdds;
    // A narrow peak on a broad cloud: the judge is sure of both, and the smaller keeps its sites.
    const auto nests = [&](const Region& small, const Region& large) {
      return is_sure && kHostRatio * small.mass < large.mass;
    };
    const auto is_free = [&](std::int32_t owner) {
      return owner == kNone || nests(region, *choice.chosen[owner].region);
    };
    const auto each_site = [&](const auto& visit) {
      for_each_site(space, *proposal.landscape, region, visit);
    };
    double taken = 0, free = 0;
    each_site([&](std::int32_t site) {
      const std::int32_t owner = choice.owner[site];
      if (is_free(owner)) {
        (is_claimed[site] && !is_sure ? taken : free) += sites.all[site].mass;
      } else if (!nests(*choice.chosen[owner].region, region)) {
        taken += sites.all[site].mass;
      }
      return is_sure || taken <= kMostTaken * region.mass;
    });
    if (taken <= kMostTaken * region.mass && free >= kMostTaken * region.mass) {
      each_site([&](std::int32_t site) {
        if (is_free(choice.owner[site]))
          choice.owner[site] = static_cast<std::int32_t>(choice.chosen.size());
        return true;
      });
      choice.chosen.push_back(proposal);
    } else if (is_sure && free > 0 && free < kMostTaken * region.mass) {
      each_site([&](std::int32_t site) { return is_claimed[site] = true; });
    }
  }
  return choice;
}

}  // namespace dynaclust
