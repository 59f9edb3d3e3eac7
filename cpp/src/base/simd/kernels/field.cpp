#include "base/simd/field_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

// One Euler step of equation 2.6: tau du/dt = -u + lateral + drive, where the drive is s - h.
template <typename Value>
inline Value euler(Value state, Value lateral, Value drive, float rate) {
  return state + rate * (lateral + drive - state);
}

// 1 / (1 + exp(-x)) to about 1e-7, in plain arithmetic so that every processor rounds alike.
inline Floats logistic(Floats x) {
  constexpr float kLog2E = 1.44269504f;
  constexpr float kLargestPower = 60;   // keeps products of the result clear of denormals
  constexpr float kRounder = 12582912;  // 1.5 * 2^23: adding it drops the fraction
  Floats power = -kLog2E * x;
  power = power < kLargestPower ? power : broadcast(kLargestPower);
  power = power > -kLargestPower ? power : broadcast(-kLargestPower);
  const Floats whole = (power + kRounder) - kRounder;
  const Floats rest = (power - whole) / kLog2E;
  Floats series = broadcast(1);
  for (int order = 6; order > 0; --order) series = 1 + series * rest * (1.0f / order);
  const auto two_to_whole = Floats((__builtin_convertvector(whole, Ints) + 127) << 23);
  return 1 / (1 + series * two_to_whole);
}

void fire(float* firing, const float* state, std::size_t size, float steepness) {
  const auto theta = [=](Floats u) {
    return steepness > 0 ? logistic(steepness * u) : u > 0 ? broadcast(1) : Floats{};
  };
  std::size_t at = 0;
  for (; at + kLanes <= size; at += kLanes) store(firing + at, theta(load(state + at)));
  for (; at < size; ++at) firing[at] = theta(broadcast(state[at]))[0];
}

float euler_step(float* state, const float* lateral, const float* input, std::size_t size,
                 float resting_level, float rate) {
  const auto advance = [=](std::size_t at, auto& largest) {
    using Value = decltype(+largest);
    const Value before = load<Value>(state + at);
    const Value after =
        euler(before, load<Value>(lateral + at), load<Value>(input + at) - resting_level, rate);
    store(state + at, after);
    const Value change = after > before ? after - before : before - after;
    largest = change > largest ? change : largest;
  };
  Floats lanes{};
  float largest = 0;
  std::size_t at = 0;
  for (; at + kLanes <= size; at += kLanes) advance(at, lanes);
  for (; at < size; ++at) advance(at, largest);
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    largest = lanes[lane] > largest ? lanes[lane] : largest;
  }
  return largest;
}

Flips* step_tile(const Tile& tile, const TileStep& step, Flips* flips) {
  const float unit = step.lateral_unit, rate = step.rate;
  const std::size_t stride = step.lateral_stride, row_count = tile.row_count,
                    half = step.second_half;
  const std::int16_t* lateral = step.lateral + tile.lateral_at;
  TileRow* const rows = tile.rows;
  alignas(64) float before[kTileRows][kTileColumns];
  std::uint16_t crossed[kTileRows] = {}, firing[kTileRows];
  std::uint32_t rows_crossed = 0;
  for (std::size_t row = 0; row < row_count; ++row, lateral += stride) {
    std::uint32_t was = 0, is = 0;
    for (std::size_t at = 0; at < kTileColumns; at += kLanes) {
      const Floats state = load(rows[row].state + at);
      const Floats sum = unit * load_word_sums(lateral + at, lateral + half + at);
      const Floats after = euler(state, sum, load(rows[row].drive + at), rate);
      store(before[row] + at, state);
      store(rows[row].state + at, after);
      was |= positive_lanes(state) << at;
      is |= positive_lanes(after) << at;
    }
    crossed[row] = was ^ is;
    firing[row] = is;
    rows_crossed |= std::uint32_t{was != is} << row;
  }

  for (; rows_crossed; rows_crossed &= rows_crossed - 1) {
    const std::size_t row = __builtin_ctz(rows_crossed);
    *flips++ = {static_cast<std::uint32_t>(tile.stamp_at + row * stride), crossed[row],
                firing[row]};
    // A cell that falls has an earlier time already, so it needs no case of its own.
    float* times = step.ignition_times + tile.cell_at + row * step.columns;
    for (std::uint32_t cells = crossed[row]; cells; cells &= cells - 1) {
      const int column = __builtin_ctz(cells);
      const float from = before[row][column];
      const float time = step.time + step.time_step * (from / (from - rows[row].state[column]));
      times[column] = time < times[column] ? time : times[column];
    }
  }
  return flips;
}

// The sums wrap around, which is exact because the true lateral term always fits 16 bits.
void stamp(std::int16_t* lateral, Flips flips, const StampView& stamp, const StampRow* begin,
           const StampRow* end) {
  constexpr std::size_t kWords = sizeof(Words) / sizeof(std::int16_t);
  const std::size_t window = stamp.window, stride = window + kStampWindow;
  const std::size_t size = stamp.profile_count * stride;
  const std::int16_t* const profiles = stamp.profiles + kTileColumns - 1;
  for (std::size_t start = 0; start < window; start += kStampWindow) {
    // The flips of a row share one pass over the stamp's rows, which outnumber its profiles.
    std::int16_t* const sums = stamp.scratch;
    const auto gather = [&](std::uint32_t cells, bool first) {
      const std::int16_t* from = profiles + start - __builtin_ctz(cells);
      const std::uint16_t sign = (flips.firing & cells & -cells) ? 1 : 0xffff;
      for (std::size_t profile = 0; profile < size; profile += stride) {
        for (std::size_t lane = 0; lane < kStampWindow; lane += kWords) {
          const std::size_t at = profile + lane;
          const Words weights = load<Words>(from + at) * sign;
          store(sums + at, first ? weights : load<Words>(sums + at) + weights);
        }
      }
    };
    std::uint32_t cells = flips.crossed;
    gather(cells, true);
    while (cells &= cells - 1) gather(cells, false);

    std::int16_t* const origin = lateral + flips.at + start;
#pragma GCC unroll 4
    for (const StampRow* row = begin; row != end; ++row) {
      std::int16_t* to = origin + row->offset;
      const std::int16_t* from = sums + row->profile_at;
      for (std::size_t at = 0; at < kStampWindow; at += kWords) {
        store(to + at, load<Words>(to + at) + load<Words>(from + at));
      }
    }
  }
}

}  // namespace

DYNACLUST_KERNELS(FieldKernels, fire, euler_step, step_tile, stamp)

}  // namespace dynaclust::simd
