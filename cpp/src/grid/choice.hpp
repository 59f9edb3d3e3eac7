// Choosing the proposals that become clusters.
#pragma once

#include "grid/proposals.hpp"

namespace dynaclust {

struct Proposal {
  const Landscape* landscape;
  const Region* region;
  float priority;
};

// Those with higher odds than these, which are their priorities.
std::vector<Proposal> proposals_above(const Landscapes& landscapes, double odds);
void sort_best_first(std::vector<Proposal>& proposals);

struct Choice {
  std::vector<Proposal> chosen;
  std::vector<std::int32_t> owner;  // For each site, the chosen region that took it, if any.
};

// Takes regions best first, passing over those that are mostly taken. Takes one at least.
Choice pack(const Sites& sites, const ScaleSpace& space, const Landscapes& landscapes);

}  // namespace dynaclust
