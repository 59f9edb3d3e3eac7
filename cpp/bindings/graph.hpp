// For bindings that take neighbour lists.
#pragma once

#include "bindings.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/graph/neighbour_graph.hpp"

namespace dynaclust::bindings {

inline NeighbourLists neighbour_lists(const Array<std::int32_t>& indices) {
  require(indices.ndim() == 2, "neighbour lists must be a two-dimensional array");
  return {view(indices), static_cast<std::size_t>(indices.shape(0)),
          static_cast<std::size_t>(indices.shape(1))};
}

}  // namespace dynaclust::bindings
