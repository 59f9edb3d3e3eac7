#include "simd/filter_kernels.hpp"
#include "simd/vector.hpp"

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
template <typename Body>
inline void for_each_strip(std::size_t size, const Body& body) {
  const auto cover = [&](auto strip) {
    if (size < strip.kSize) return false;
    std::size_t at = 0;
    for (; at + strip.kSize <= size; at += strip.kSize) body(strip, at);
    if (at == size) return true;
    if (size - at <= 2 * kLanes && size >= 2 * kLanes) {
      body(Strip<Floats, 2>{}, size - 2 * kLanes);
    } else {
      body(strip, size - strip.kSize);
    }
    return true;
  };
  using FourFloats = float __attribute__((vector_size(16)));
  cover(Strip<Floats, 4>{}) || cover(Strip<Floats, 1>{}) || cover(Strip<FourFloats, 1>{}) ||
      cover(Strip<float, 1>{});
}

void weighted_sum(float* out, std::size_t size, const float* const* lines, const float* weights,
                  std::size_t count) {
  for_each_strip(size, [=](auto strip, std::size_t at) {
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
  for_each_strip(size, [=](auto strip, std::size_t at) {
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

}  // namespace

DYNACLUST_KERNELS(FilterKernels, weighted_sum, symmetric_sum)

}  // namespace dynaclust::simd
