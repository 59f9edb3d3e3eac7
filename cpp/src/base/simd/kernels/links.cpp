#include "base/simd/link_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

// Writes the lanes whose bits are set, and perhaps a whole vector's room after them.
inline std::int32_t* append(std::int32_t* to, Ints values, std::uint32_t lanes) {
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  store(to, _mm512_maskz_compress_epi32(static_cast<__mmask16>(lanes), __m512i(values)));
  return to + __builtin_popcount(lanes);
#else
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    *to = values[lane];
    to += lanes >> lane & 1;
  }
  return to;
#endif
}

LinkCounts link(const LinkCandidates& candidates, int own, std::int32_t* out) {
  static constexpr std::int32_t kOrdinals[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const float x = candidates.x[own], y = candidates.y[own], z = candidates.z[own];
  std::int32_t *near = candidates.scratch[0], *far = candidates.scratch[1];
  for (int first = 0; first < candidates.count; first += kLanes) {
    const Floats dx = load(candidates.x + first) - x, dy = load(candidates.y + first) - y,
                 dz = load(candidates.z + first) - z;
    const Ints ordinals = load<Ints>(kOrdinals) + first;
    Floats squared = dx * dx + dy * dy + dz * dz;
    squared = squared < 255 ? squared : broadcast(255);
    squared = ordinals < candidates.count ? squared : broadcast(255);
    squared = ordinals != own ? squared : broadcast(255);
    const Ints packed = ordinals << 8 | __builtin_convertvector(squared, Ints);
    const std::uint32_t is_near = positive_lanes(128 - squared);
    near = append(near, packed, is_near);
    far = append(far, packed, positive_lanes(255 - squared) & ~is_near);
  }
  for (int at = 0; at < 3; ++at) near[at] = far[at] = own << 8 | 255;
  const int counts[]{static_cast<int>(near - candidates.scratch[0] + 3) & ~3,
                     static_cast<int>(far - candidates.scratch[1] + 3) & ~3};
  auto* lengths = reinterpret_cast<std::uint8_t*>(out + counts[0] + counts[1]);
  const std::int32_t* const names = candidates.names;
  for (int kind = 0; kind < 2; ++kind) {
    const std::int32_t* packed = candidates.scratch[kind];
    for (const auto* const end = packed + counts[kind]; packed != end;) {
      for (int at = 0; at < 4; ++at, ++packed) {
        const std::int32_t link = *packed;
        *out++ = names[link >> 8], *lengths++ = static_cast<std::uint8_t>(link);
      }
    }
  }
  return {counts[0], counts[0] + counts[1]};
}

}  // namespace

DYNACLUST_KERNELS(LinkKernels, link)

}  // namespace dynaclust::simd
