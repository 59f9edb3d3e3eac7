// The data blurred at a ladder of bandwidths, each on a grid of its own.
#pragma once

#include <functional>
#include <vector>

#include "grid/rung.hpp"

namespace dynaclust {

struct Ladder {
  std::vector<Rung> rungs;  // From coarse to fine, by factors of the square root of 2.
  std::size_t telling = 0;  // Later rungs are too fine to show a valley, but can show a background.
  bool unresolved = false;  // There is structure finer than the last telling rung.
};

struct LadderPlan {
  double work_share;  // Scales the cells spent where the data gives no reason to look closer.
  double bandwidth;   // If positive, that of the last rung, unless the ladder ends unresolved.
  bool for_background;
  Box window;  // Sites outside it are left out.
};

// The ladder also ends at a rung for which `enough` holds.
Ladder build_ladder(const Sites& sites, const LadderPlan& plan,
                    const std::function<bool(const Rung&)>& enough, const Runner& runner);

}  // namespace dynaclust
