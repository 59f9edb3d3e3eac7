#include <algorithm>
#include <cmath>

#include "dynaclust/errors.hpp"
#include "dynaclust/field/regions.hpp"

namespace dynaclust {
namespace {

// The neighbour with the steepest rise; the cell itself at a peak.
std::int32_t uphill(const float* state, const GridShape& shape, std::int32_t cell) {
  constexpr float kInverseDistances[] = {1, 1, 0.70710678f, 0.57735027f};
  const auto columns = static_cast<std::int32_t>(shape.columns());
  const auto rows = static_cast<std::int32_t>(shape.rows());
  const auto planes = static_cast<std::int32_t>(shape.planes());
  const std::int32_t column = cell % columns, row = cell / columns % rows;
  const std::int32_t plane = cell / columns / rows;
  std::int32_t best = cell;
  float steepest = 0;
  for (int z = -(plane > 0); z <= (plane + 1 < planes); ++z) {
    for (int y = -(row > 0); y <= (row + 1 < rows); ++y) {
      for (int x = -(column > 0); x <= (column + 1 < columns); ++x) {
        const std::int32_t next = cell + (z * rows + y) * columns + x;
        const float slope = (state[next] - state[cell]) * kInverseDistances[x * x + y * y + z * z];
        if (slope > steepest || (state[next] == state[best] && next < best)) {
          steepest = slope;
          best = next;
        }
      }
    }
  }
  return best;
}

}  // namespace

std::vector<std::int32_t> peaks_above(Span<const float> state, const GridShape& shape,
                                      Span<const std::int32_t> starts, const Runner& runner) {
  constexpr std::int32_t kUnknown = -1;
  constexpr std::size_t kStartsBetweenPolls = 4096;
  shape.require_cells(state.size(), "the state");
  std::vector<std::int32_t> peak_of(state.size(), kUnknown), peaks, path;
  peaks.reserve(starts.size());
  for (std::int32_t cell : starts) {
    require(cell >= 0 && static_cast<std::size_t>(cell) < state.size(), "there is no cell ", cell);
    if (peaks.size() % kStartsBetweenPolls == 0) runner.poll();
    path.clear();
    while (peak_of[cell] == kUnknown) {
      path.push_back(cell);
      const std::int32_t next = uphill(state.data(), shape, cell);
      if (next == cell) peak_of[cell] = cell;
      cell = next;
    }
    for (const std::int32_t visited : path) peak_of[visited] = peak_of[cell];
    peaks.push_back(peak_of[cell]);
  }
  return peaks;
}

}  // namespace dynaclust
