// Telling an even background from the tails of clusters.
#pragma once

#include "grid/ladder.hpp"

namespace dynaclust {

// The background's weight in a unit of volume, or 0 if nothing stands above an even background.
double find_background(const Ladder& ladder, const Sites& sites);

// How far a peak stands above a background of this level, in standard deviations.
double above_background(const Rung& rung, double peak, double lump, double background_level);

// The rung that best predicts each site from the others, given the background.
std::size_t likeliest_rung(const Ladder& ladder, const Sites& sites, double background);

}  // namespace dynaclust
