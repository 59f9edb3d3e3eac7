#include "base/simd/filter_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

// `count` values of one type, summed side by side so that no addition waits for the one before.
template <typename Type, std::size_t count>
struct Strip {
  using Value = Type;
  static constexpr std::size_t kCount = count;
  static constexpr std::size_t kStep = sizeof(Type) / sizeof(float);
  static constexpr std::size_t kSize = kCount * kStep;
};

// Covers [0, size) with the widest strips that fit. The last may overlap the one before it.
template <std::size_t kVectors, typename Body>
inline void for_each_strip(std::size_t size, const Body& body) {
  const auto cover = [&](auto strip) {
    using Half = Strip<typename decltype(strip)::Value, (decltype(strip)::kCount + 1) / 2>;
    if (size < strip.kSize) return false;
    std::size_t at = 0;
    for (; at + strip.kSize <= size; at += strip.kSize) body(strip, at);
    if (size - at > Half::kSize) {
      body(strip, size - strip.kSize);
    } else if (at < size) {
      body(Half{}, size - Half::kSize);
    }
    return true;
  };
  using FourFloats = float __attribute__((vector_size(16)));
  if (cover(Strip<Floats, kVectors>{}) || cover(Strip<Floats, 1>{})) return;
  if (!cover(Strip<FourFloats, 1>{})) cover(Strip<float, 1>{});
}

void weighted_sum(float* out, std::size_t size, const float* const* lines, const float* weights,
                  std::size_t count) {
  for_each_strip<4>(size, [=](auto strip, std::size_t at) {
    using Value = typename decltype(strip)::Value;
    Value sums[strip.kCount] = {};
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t v = 0; v < strip.kCount; ++v) {
        sums[v] += weights[k] * load<Value>(lines[k] + at + v * strip.kStep);
      }
    }
    for (std::size_t v = 0; v < strip.kCount; ++v) store(out + at + v * strip.kStep, sums[v]);
  });
}

void symmetric_sum(float* out, std::size_t size, const float* const* middle, const float* weights,
                   std::ptrdiff_t radius) {
  for_each_strip<4>(size, [=](auto strip, std::size_t at) {
    using Value = typename decltype(strip)::Value;
    Value sums[strip.kCount];
    for (std::size_t v = 0; v < strip.kCount; ++v) {
      sums[v] = weights[0] * load<Value>(middle[0] + at + v * strip.kStep);
    }
    for (std::ptrdiff_t k = 1; k <= radius; ++k) {
      for (std::size_t v = 0; v < strip.kCount; ++v) {
        const std::size_t i = at + v * strip.kStep;
        sums[v] += weights[k] * (load<Value>(middle[-k] + i) + load<Value>(middle[k] + i));
      }
    }
    for (std::size_t v = 0; v < strip.kCount; ++v) store(out + at + v * strip.kStep, sums[v]);
  });
}

void symmetric_sums(float* out, std::size_t stride, std::size_t size, const float* const* middle,
                    const float* weights, std::ptrdiff_t radius) {
  constexpr std::size_t kLast = kRowsAtOnce - 1;
  for_each_strip<1>(size, [=](auto strip, std::size_t at) {
    using Value = typename decltype(strip)::Value;
    // The lines k before and k after each output; each step outwards needs two new ones.
    Value sums[kRowsAtOnce], before[kRowsAtOnce], after[kRowsAtOnce];
    for (std::size_t row = 0; row <= kLast; ++row) {
      before[row] = after[row] = load<Value>(middle[row] + at);
      sums[row] = weights[0] * before[row];
    }
#pragma GCC unroll 4
    for (std::ptrdiff_t k = 1; k <= radius; ++k) {
      for (std::size_t row = 0; row < kLast; ++row) {
        before[kLast - row] = before[kLast - row - 1];
        after[row] = after[row + 1];
      }
      before[0] = load<Value>(middle[-k] + at);
      after[kLast] = load<Value>(middle[kLast + k] + at);
      for (std::size_t row = 0; row <= kLast; ++row) {
        sums[row] += weights[k] * (before[row] + after[row]);
      }
    }
    for (std::size_t row = 0; row <= kLast; ++row) store(out + row * stride + at, sums[row]);
  });
}

}  // namespace

DYNACLUST_KERNELS(FilterKernels, weighted_sum, symmetric_sum, symmetric_sums)

}  // namespace dynaclust::simd
