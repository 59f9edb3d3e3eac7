// Telling an even background from the tails of clusters.
#pragma once

#include "grid/ladder.hpp"

namespace dynaclust {

struct Background {
  double density = 0;       // Weight in a unit of volume; 0 if there is none.
  bool heavy = false;       // It is so much of the data that faint clusters are to be expected.
  bool nearly_all = false;  // What stands above it is a very small share.
  double island_bar = 0;    // The significance that an island needs, once known.
  double usual_kernel = 0;  // The kernel volume that suits the clusters on the whole, once known.

  double level_on(const Rung& rung) const { return density * rung.kernel_volume(); }
};

// There is a background only if something stands above it.
Background find_background(const Ladder& ladder, const Sites& sites);

// How far a peak stands above a background of this level, in standard deviations.
double above_background(const Rung& rung, double peak, double lump, double background_level);

// The rung that best predicts each site from the others.
std::size_t likeliest_rung(const Ladder& ladder, const Sites& sites, const Background& background);

}  // namespace dynaclust
