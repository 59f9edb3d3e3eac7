// From the tree and the sites' places in it to a model, in the user's units.
#pragma once

#include "grid/tree.hpp"

namespace dynaclust {

GridModel assemble(const Proposed& proposed, const Tree& tree, const Memberships& memberships,
                   bool noise);

}  // namespace dynaclust
