// From nested divisions to one atlas and one hierarchy.
#pragma once

#include <deque>

#include "dynaclust/grid/fit.hpp"
#include "grid/division.hpp"

namespace dynaclust {

// Groups are listed after the group that they are part of; the first is all the data.
struct Group {
  Sites sites;  // Once it is divided into parts, only those that went to none of them.
  Inheritance inheritance;
  Division division;
  std::int32_t first_part = kNone;  // Its parts are consecutive groups.
  bool surveyed = false;            // Its sites come from the rows, not from another group.
};

using Groups = std::deque<Group>;

// An atlas whose basins are the rows of the `wanted` groups.
Atlas routes_to(const Groups& groups, const std::vector<std::int32_t>& wanted);

GridModel assemble(Groups groups, const GridOptions& options, const Runner& runner);

}  // namespace dynaclust
