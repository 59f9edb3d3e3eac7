// Weighted sums of lines of floats: every pass of every convolution is one of these.
#pragma once

#include <cstddef>

#include "base/simd/dispatch.hpp"

namespace dynaclust::simd {

constexpr std::size_t kRowsAtOnce = 4;

// `out` must not overlap a line.
struct FilterKernels {
  // out[i] = sum over k < count of weights[k] * lines[k][i].
  void (*weighted_sum)(float* out, std::size_t size, const float* const* lines,
                       const float* weights, std::size_t count);
  // out[i] = sum over |k| <= radius of weights[|k|] * middle[k][i].
  void (*symmetric_sum)(float* out, std::size_t size, const float* const* middle,
                        const float* weights, std::ptrdiff_t radius);
  // The same for kRowsAtOnce outputs, `stride` apart, around consecutive lines from middle[0] on.
  // They share their loads, which are what limits a single sum.
  void (*symmetric_sums)(float* out, std::size_t stride, std::size_t size,
                         const float* const* middle, const float* weights, std::ptrdiff_t radius);
};

}  // namespace dynaclust::simd
