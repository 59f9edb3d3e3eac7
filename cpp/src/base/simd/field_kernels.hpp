// The inner loops of equation 2.6.
#pragma once

#include <cstddef>

#include "base/simd/dispatch.hpp"

namespace dynaclust::simd {

struct FieldKernels {
  // The firing rate theta(u). A steepness of zero stands for the Heaviside step.
  void (*fire)(float* firing, const float* state, std::size_t size, float steepness);
  // One Euler step. Returns the largest change of a cell.
  float (*euler_step)(float* state, const float* lateral, const float* input, std::size_t size,
                      float resting_level, float rate);
};

}  // namespace dynaclust::simd
