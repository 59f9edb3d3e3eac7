// The stages of a fit, from rows to a cluster for each site. Training looks in between them.
#pragma once

#include "dynaclust/grid/fit.hpp"
#include "grid/membership.hpp"

namespace dynaclust {

struct Proposed {
  Sites sites;
  ScaleSpace space;
  Setting setting;
  Landscapes landscapes;
};

Proposed read_and_propose(const std::function<void(Survey&)>& read_rows, double bandwidth,
                          const Runner& runner);

// Judges the regions and chooses among them.
Members choose(Proposed& proposed, const Networks& networks, const GridOptions& options,
               const Runner& runner);

// The mass that each cluster keeps.
std::vector<double> kept_masses(const Sites& sites, const std::vector<Membership>& memberships,
                                std::size_t clusters);

}  // namespace dynaclust
