// Which of a few dozen points lie within reach of one of them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/simd/dispatch.hpp"

namespace dynaclust::simd {

// Points in such units that a link's squared length is under 255. Each array has room for 16 more.
struct LinkCandidates {
  float *x, *y, *z;
  std::int32_t* names;
  std::int32_t* scratch[2];
  int count;
};

struct LinkCounts {
  int near, all;
};

struct LinkKernels {
  // Writes the names of the points that `own` is linked to, and straight after them a byte for each
  // squared length. Those under 128 come first. Both kinds are filled up to a multiple of four with
  // links of length 255 to `own` itself.
  LinkCounts (*link)(const LinkCandidates& candidates, int own, std::int32_t* out);
};

}  // namespace dynaclust::simd
