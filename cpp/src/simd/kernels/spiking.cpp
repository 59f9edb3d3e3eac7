#include "simd/spiking_kernels.hpp"
#include "simd/vector.hpp"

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

// Equation 2, for a vector or for one float.
template <typename Values>
Values pulses_at(const PulseRow& row, std::size_t at) {
  const Values weights = row.a - load<Values>(row.distances + at);
  const Values up = load<Values>(row.excitation + at), down = load<Values>(row.inhibition + at);
  return weights * (weights > 0 ? up : down);
}

double add_pulses(const PulseRow& given, double* entries, const float* bars) {
  const PulseRow row = given;  // A copy, which no store can change.
  // Several minima, so that none waits for the last.
  constexpr std::size_t kChains = 4;
  Reals lowest[kChains];
  for (Reals& chain : lowest) chain = kInfinity - Reals{};
  std::size_t at = 0;
  while (at + kChains * kHalf <= row.size) {
    for (Reals& chain : lowest) {
      const Reals pulses = widened(pulses_at<HalfFloats>(row, at));
      const Reals sums = load<Reals>(entries + at) + row.strength * pulses;
      store(entries + at, sums);
      const Reals barred = sums + widened(load<HalfFloats>(bars + at));
      chain = barred < chain ? barred : chain;
      at += kHalf;
    }
  }
  for (const Reals& chain : lowest) lowest[0] = chain < lowest[0] ? chain : lowest[0];
  double least = kInfinity;
  for (std::size_t lane = 0; lane < kHalf; ++lane) {
    least = lowest[0][lane] < least ? lowest[0][lane] : least;
  }
  for (; at < row.size; ++at) {
    entries[at] += row.strength * pulses_at<float>(row, at);
    const double barred = entries[at] + bars[at];
    least = barred < least ? barred : least;
  }
  return least;
}

bool holds(const double* entries, double value) {
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  return _mm512_cmp_pd_mask(load<Reals>(entries), _mm512_set1_pd(value), _CMP_EQ_OQ) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_pd(Reals(load<Reals>(entries) == value)) != 0;
#else
  return (entries[0] == value) | (entries[1] == value);
#endif
}

std::size_t find(const double* entries, std::size_t at, std::size_t size, double value) {
  while (at + kHalf <= size && !holds(entries + at, value)) at += kHalf;
  while (at < size && entries[at] != value) ++at;
  return at;
}

}  // namespace

DYNACLUST_KERNELS(SpikingKernels, add_pulses, find)

}  // namespace dynaclust::simd
