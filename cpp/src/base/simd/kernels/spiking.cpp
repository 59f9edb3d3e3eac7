#include "base/simd/spiking_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

constexpr std::size_t kHalf = kLanes / 2;
constexpr double kInfinity = __builtin_inf();

using Reals = double __attribute__((vector_size(kVectorBytes)));
using HalfFloats = float __attribute__((vector_size(kVectorBytes / 2)));

Reals widened(HalfFloats values) {
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  return _mm512_maskz_cvtps_pd(0xff, values);
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(values);
#else
  return __builtin_convertvector(values, Reals);
#endif
}

template <typename Values>
Values lesser(Values one, Values other) {
  return one < other ? one : other;
}

double least_lane(Reals values) {
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  values = lesser(values, Reals(_mm512_maskz_shuffle_f64x2(0xff, values, values, 0x4e)));
  values = lesser(values, Reals(_mm512_maskz_shuffle_f64x2(0xff, values, values, 0xb1)));
#elif defined(__AVX2__)
  values = lesser(values, Reals(_mm256_permute2f128_pd(values, values, 1)));
#endif
  return lesser(values[0], values[1]);
}

// Equation 2, for a vector or for one float.
template <typename Values, bool kUniform = false>
Values pulses_at(const PulseRow& row, std::size_t at, float scale = 0) {
  const Values weights = row.a - load<Values>(row.distances + at);
  if constexpr (kUniform) return weights * scale;
  const Values up = load<Values>(row.excitation + at), down = load<Values>(row.inhibition + at);
  return weights * (weights > 0 ? up : down);
}

void add_pulses(const PulseRow& given, double* entries) {
  const PulseRow row = given;  // A copy, which no store can change.
  for (std::size_t at = 0; at < row.size; ++at)
    entries[at] += row.strength * pulses_at<float>(row, at);
}

template <bool kUniform, bool kBarred>
double deliver_as(const PulseRow row, const KeyBlocks blocks) {
  const float scale = row.excitation[0];
  double least = kInfinity;
  for (std::size_t block = 0; block * kBlock < row.size; ++block) {
    if (blocks.awake[block] == 0) continue;
    Reals lanes = kInfinity - Reals{};
    const auto update = [&](std::size_t at) {
      const Reals pulses = widened(pulses_at<HalfFloats, kUniform>(row, at, scale));
      Reals sums = load<Reals>(blocks.keys + at) + row.strength * pulses;
      store(blocks.keys + at, sums);
      if constexpr (kBarred) sums += widened(load<HalfFloats>(blocks.bars + at));
      lanes = lesser(sums, lanes);
    };
    std::size_t at = block * kBlock;
    double lowest = kInfinity;
    if (at + kBlock <= row.size) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kBlock; k += kHalf) update(at + k);
    } else {
      for (; at + kHalf <= row.size; at += kHalf) update(at);
      for (; at < row.size; ++at) {
        blocks.keys[at] += row.strength * pulses_at<float>(row, at);
        lowest = lesser(blocks.keys[at] + (kBarred ? blocks.bars[at] : 0), lowest);
      }
    }
    blocks.lowest[block] = lowest = lesser(least_lane(lanes), lowest);
    least = lesser(lowest, least);
  }
  return least;
}

double deliver(const PulseRow& row, const KeyBlocks& blocks) {
  if (blocks.bars)
    return (row.uniform ? deliver_as<true, true> : deliver_as<false, true>)(row, blocks);
  return (row.uniform ? deliver_as<true, false> : deliver_as<false, false>)(row, blocks);
}

}  // namespace

DYNACLUST_KERNELS(SpikingKernels, add_pulses, deliver)

}  // namespace dynaclust::simd
