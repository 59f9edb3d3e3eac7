// Sites for a large table: cells where the rows lie evenly, and the rows themselves elsewhere.
#pragma once

#include "rows/sites.hpp"

namespace dynaclust {

// Fills `sites.all`, with weights alone and in no order. `sample` is as placed.
void summarise(const std::function<void(Survey&)>& read_rows, std::vector<Point> sample,
               Sites& sites);

}  // namespace dynaclust
