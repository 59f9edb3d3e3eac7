#include "base/simd/grid_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

void steepest_descent(const float* values, const std::int32_t* offsets,
                      const float* inverse_lengths, std::size_t neighbours, std::int32_t begin,
                      std::int32_t end, std::int32_t* lowest) {
  Ints lanes{};
  for (std::size_t lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<std::int32_t>(lane);
  for (std::int32_t cell = begin; cell < end; cell += kLanes) {
    const Floats here = load(values + cell), room = __FLT_MAX__ - here;
    Floats steepest{};
    Ints move{};
    for (std::size_t k = 0; k < (positive_lanes(room) ? neighbours : 0); ++k) {
      const Floats slope = (here - load(values + cell + offsets[k])) * inverse_lengths[k];
      const Ints steeper = slope > steepest;
      steepest = steeper ? slope : steepest;
      move = steeper ? offsets[k] + Ints{} : move;
    }
    store(lowest + cell, room > 0 ? lanes + cell + move : Ints{} - 1);
  }
}

}  // namespace

DYNACLUST_KERNELS(GridKernels, steepest_descent)

}  // namespace dynaclust::simd
