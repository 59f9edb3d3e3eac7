// Choosing how to divide one group of sites, and on which rung.
#pragma once

#include "dynaclust/grid/fit.hpp"
#include "grid/division.hpp"

namespace dynaclust {

// With `must_split` it makes the most plausible split, significant or not.
Division divide(const Sites& sites, const Inheritance& inheritance, const GridOptions& options,
                bool must_split, const Runner& runner);

}  // namespace dynaclust
