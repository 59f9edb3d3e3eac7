#include "base/simd/region_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

std::size_t find_edges(std::int32_t* edges, const float* row, std::size_t size) {
  constexpr std::size_t kWordCells = 64;
  std::size_t count = 0;
  std::uint64_t previous = 0;
  // One cell past the row is looked at as not excited, which ends the last run.
  for (std::size_t start = 0; start <= size; start += kWordCells) {
    const std::size_t cells = size - start < kWordCells ? size - start : kWordCells;
    std::uint64_t excited = 0;
    std::size_t at = 0;
    for (; at + kLanes <= cells; at += kLanes) {
      excited |= std::uint64_t{positive_lanes(load(row + start + at))} << at;
    }
    for (; at < cells; ++at) excited |= std::uint64_t{row[start + at] > 0} << at;
    for (std::uint64_t bits = excited ^ (excited << 1 | previous); bits; bits &= bits - 1) {
      edges[count++] = static_cast<std::int32_t>(start + __builtin_ctzll(bits));
    }
    previous = excited >> (kWordCells - 1);
  }
  return count;
}

void paint_runs(std::int32_t* row, std::size_t size, const std::int32_t* edges,
                const std::int32_t* labels, std::size_t runs) {
  // Whole vectors may spill past `end`: the next stretch paints over them.
  const auto paint = [=](std::size_t at, std::size_t end, std::int32_t label) {
    for (; at < end && at + kLanes <= size; at += kLanes) store(row + at, Ints{} + label);
    for (; at < end; ++at) row[at] = label;
  };
  std::size_t painted = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    paint(painted, edges[2 * run], -1);
    painted = edges[2 * run + 1];
    paint(edges[2 * run], painted, labels[run]);
  }
  paint(painted, size, -1);
}

}  // namespace

DYNACLUST_KERNELS(RegionKernels, find_edges, paint_runs)

}  // namespace dynaclust::simd
