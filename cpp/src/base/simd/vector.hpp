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
using Words = std::uint16_t __attribute__((vector_size(kVectorBytes)));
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

// The sums of kLanes pairs of 16-bit integers, which wrap around, as floats.
inline Floats load_word_sums(const std::int16_t* first, const std::int16_t* second) {
  using HalfWords = std::uint16_t __attribute__((vector_size(kVectorBytes / 2)));
  const HalfWords sums = load<HalfWords>(first) + load<HalfWords>(second);
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  const auto wide = Ints(_mm512_maskz_cvtepi16_epi32(0xffff, __m256i(sums)));
#elif defined(__AVX2__)
  const auto wide = Ints(_mm256_cvtepi16_epi32(__m128i(sums)));
#else
  const Ints wide = (__builtin_convertvector(sums, Ints) ^ 0x8000) - 0x8000;
#endif
  return __builtin_convertvector(wide, Floats);
}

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
