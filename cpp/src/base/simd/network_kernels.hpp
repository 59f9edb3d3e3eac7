// One layer of a small neural network.
#pragma once

#include <cstddef>

#include "base/simd/dispatch.hpp"

namespace dynaclust::simd {

// Examples go through a network this many at a time, one in each lane.
constexpr std::size_t kExamples = 64;

struct NetworkKernels {
  // `in` and `out` hold kExamples values of one number after another. Each output has a bias and
  // then a weight for each input in `weights`, and is raised to `floor`.
  void (*layer)(const float* in, std::size_t inputs, const float* weights, float floor, float* out,
                std::size_t outputs);
};

}  // namespace dynaclust::simd
