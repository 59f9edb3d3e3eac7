// Evenly spaced positions, as version 0.1 laid them out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "dynaclust/rows/rows.hpp"

namespace dynaclust {

using Extents = std::array<std::int32_t, kMostColumns>;

// Node i of an axis lies at origin + i / scale. An axis of scale 0 has one node and is ignored.
struct Lattice {
  Point origin{};
  Point scale{};
  Extents extent{1, 1, 1};

  std::size_t size() const { return std::size_t(extent[0]) * extent[1] * extent[2]; }
};

}  // namespace dynaclust
