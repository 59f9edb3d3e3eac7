// Vectors as wide as the instruction set being compiled for. Only for the files in simd/kernels.
// Kernels keep lanes independent of each other, which makes results independent of the width.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "base/simd/dispatch.hpp"

namespace dynaclust::simd {
namespace {

#if defined(__AVX512BW__) && defined(__AVX512DQ__)
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif

using Floats = float __attribute__((vector_size(kVectorBytes)));
using Ints = std::int32_t __attribute__((vector_size(kVectorBytes)));
constexpr std::size_t kLanes = kVectorBytes / sizeof(float);

// Neither needs an aligned address.
template <typename Vector = Floats>
inline Vector load(const void* from) {
  Vector values;
  __builtin_memcpy(&values, from, sizeof values);
  return values;
}

template <typename Vector>
inline void store(void* to, Vector values) {
  __builtin_memcpy(to, &values, sizeof values);
}

inline Floats broadcast(float value) { return value - Floats{}; }

// Bit i is set if lane i is above zero.
inline std::uint32_t positive_lanes(Floats values) {
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  return _mm512_cmp_ps_mask(values, Floats{}, _CMP_GT_OQ);
#elif defined(__AVX2__)
  return _mm256_movemask_ps(Floats(values > 0));
#elif defined(__SSE2__)
  return _mm_movemask_ps(Floats(values > 0));
#else
  const Ints bits = (values > 0) & Ints{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

}  // namespace
}  // namespace dynaclust::simd
