// The inner loops of equation 2.6.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/simd/dispatch.hpp"

namespace dynaclust::simd {

// A tile is a piece of one plane of the grid, which sleeps or is stepped as a whole.
constexpr std::size_t kTileColumns = 16;
constexpr std::size_t kTileRows = 8;
// Stamps are added in windows of this many cells.
constexpr std::size_t kStampWindow = 32;

struct alignas(64) TileRow {
  float state[kTileColumns];
  float drive[kTileColumns];  // s - h
};

// The cells of one tile row that crossed zero in one step, a bit for each.
struct Flips {
  std::uint32_t at;  // where the row starts in the fixed-point lateral term
  std::uint16_t crossed;
  std::uint16_t firing;  // after the step
};

struct Tile {
  TileRow* rows;
  std::uint32_t lateral_at;  // in the first half of the lateral term
  std::uint32_t stamp_at;    // in the half that takes this tile's stamps
  std::uint32_t cell_at;
  std::uint32_t row_count;
};

// What is the same for all tiles in a step.
struct TileStep {
  const std::int16_t* lateral;  // the sum of two halves
  std::size_t second_half;
  std::size_t lateral_stride;
  float lateral_unit;
  float* ignition_times;
  std::size_t columns;
  float rate;  // time step / tau
  float time;  // before the step
  float time_step;
};

// One row of a stamp: its place relative to the flipped cell's row, and which profile it has.
struct StampRow {
  std::int32_t offset;
  std::uint32_t profile_at;
};

struct StampView {
  // Each profile is a window for a flip in the tile's last column, followed by kStampWindow zeros.
  const std::int16_t* profiles;
  std::size_t profile_count;
  std::size_t window;     // a multiple of kStampWindow
  std::int16_t* scratch;  // as large as the profiles, and aligned to a cache line
};

struct FieldKernels {
  // The firing rate theta(u). A steepness of zero stands for the Heaviside step.
  void (*fire)(float* firing, const float* state, std::size_t size, float steepness);
  // One Euler step. Returns the largest change of a cell.
  float (*euler_step)(float* state, const float* lateral, const float* input, std::size_t size,
                      float resting_level, float rate);
  // One Euler step of a tile, which also records first ignitions. Returns the end of its flips.
  Flips* (*step_tile)(const Tile& tile, const TileStep& step, Flips* flips);
  // Adds the given rows of the stamp for each cell that began to fire, and takes them away for
  // each that stopped.
  void (*stamp)(std::int16_t* lateral, Flips flips, const StampView& stamp, const StampRow* begin,
                const StampRow* end);
};

}  // namespace dynaclust::simd
