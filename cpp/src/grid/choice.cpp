#include "grid/choice.hpp"

#include "base/sorting.hpp"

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
  sort_by(proposals, [](const Proposal& proposal) { return ~key_of(proposal.priority); });
}

Choice pack(const Sites& sites, const ScaleSpace& space, const Landscapes& landscapes) {
  std::vector<Proposal> proposals = proposals_above(landscapes, kClusterOdds);
  const bool is_desperate = proposals.empty();
  if (is_desperate) proposals = proposals_above(landscapes, -Box::kFar);
  sort_best_first(proposals);
  if (is_desperate && !proposals.empty()) proposals.resize(1);
  Choice choice{{}, std::vector<std::int32_t>(sites.all.size(), kNone)};
  std::vector<float> masses;  // Of the chosen.
  for (const Proposal& proposal : proposals) {
    const Region& region = *proposal.region;
    // A narrow peak on a broad cloud: the judge is sure of both, and the smaller keeps its sites.
    const auto nests = [&](float small, float large) {
      return region.odds > kSureOdds && kHostRatio * small < large;
    };
    const auto is_free = [&](std::int32_t owner) {
      return owner == kNone || nests(region.mass, masses[owner]);
    };
    // Most are a chosen region over again.
    const std::int32_t at_peak = choice.owner[region.site];
    if (!is_free(at_peak) && masses[at_peak] > kLargestPart * region.mass) continue;
    double all = 0, taken = 0, free = 0;
    for_some_sites(space, *proposal.landscape, region, [&](std::int32_t site, float times) {
      const std::int32_t owner = choice.owner[site];
      const float mass = times * sites.all[site].mass;
      all += mass;
      if (is_free(owner)) {
        free += mass;
      } else if (!nests(masses[owner], region.mass)) {
        taken += mass;
      }
    });
    if (taken > kMostTaken * all || free < kMostTaken * all) continue;
    for_each_site(space, *proposal.landscape, region, [&](std::int32_t site) {
      if (is_free(choice.owner[site]))
        choice.owner[site] = static_cast<std::int32_t>(masses.size());
    });
    choice.chosen.push_back(proposal), masses.push_back(region.mass);
  }
  return choice;
}

}  // namespace dynaclust
