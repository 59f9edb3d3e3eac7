#include "dynaclust/field/ignition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "dynaclust/errors.hpp"
#include "field/alignment.hpp"
#include "field/stamp.hpp"
#include "field/sweep.hpp"

namespace dynaclust {
namespace {

using simd::kTileColumns;
using simd::kTileRows;

// A step of fewer cells than this is over before a second thread has woken.
constexpr std::size_t kSlabCells = 131072;
// The drive of the cells by which a tile overhangs the grid. They never fire.
constexpr float kOverhangDrive = -1e30f;

// A tile sleeps until its own input could ignite it or a stamp could reach it. Until then its
// lateral term is zero, so its state on waking has a closed form.
class TiledField {
 public:
  TiledField(Span<const float> input, const GridShape& shape, const Dynamics& dynamics,
             float initial_state, int steps)
      : input_(input),
        shape_(shape),
        dynamics_(dynamics),
        initial_state_(initial_state),
        steps_(steps),
        lateral_(shape, dynamics.kernel),
        tile_rows_(std::min(kTileRows, shape.rows())),
        tiles_down_(divide_up(shape.rows(), kTileRows)),
        tiles_across_(divide_up(shape.columns(), kTileColumns)),
        wake_steps_(shape.planes() * tiles_down_ * tiles_across_),
        has_fired_(wake_steps_.size()),
        rows_(new simd::TileRow[wake_steps_.size() * tile_rows_]),
        decay_(steps + 1, 1),
        times_(shape.cells(), std::numeric_limits<float>::infinity()) {
    for (int step = 0; step < steps; ++step)
      decay_[step + 1] = decay_[step] * (1 - dynamics.rate());
    divide_into_slabs();
  }

  std::vector<float> run(const Runner& runner) && {
    sweep(runner, slabs_.size(), 1, [&](std::size_t slab, std::size_t) { schedule(slabs_[slab]); });
    for (int step = 0; step < steps_; ++step) {
      sweep(runner, slabs_.size(), 1, [&](std::size_t slab, std::size_t) {
        receive_flips(slab, step);
        advance(slabs_[slab], step);
      });
      for (Slab& slab : slabs_) {
        for (const std::size_t tile : slab.first_fired) wake_around(tile, step + 1);
        slab.first_fired.clear();
      }
    }
    return std::move(times_);
  }

 private:
  // The layers that one task owns. A strip is one row of tiles.
  struct alignas(kCacheLine) Slab {
    std::size_t first_layer, end_layer, first_strip, end_strip;
    // By the parity of the step: neighbours read one list while the owner writes the other.
    std::array<std::vector<simd::Flips>, 2> flips = {};
    std::vector<std::size_t> first_fired = {};
    std::vector<std::int16_t> scratch = {};
  };

  void divide_into_slabs() {
    const bool volume = shape_.dimensions() == 3;
    const std::size_t layers = volume ? shape_.planes() : shape_.rows();
    // Slabs are at least as thick as a stamp's radius, so only neighbours exchange flips.
    const std::size_t thinnest = std::max(kTileRows, lateral_.radii()[volume ? 0 : 1]);
    const std::size_t count = std::max<std::size_t>(1, shape_.cells() / kSlabCells);
    std::size_t thickness = std::max(thinnest, divide_up(layers, count));
    if (!volume) thickness = divide_up(thickness, kTileRows) * kTileRows;
    const auto strip_at = [&](std::size_t layer) {
      return volume ? layer * tiles_down_ : divide_up(layer, kTileRows);
    };
    for (std::size_t first = 0; first < layers; first += thickness) {
      const std::size_t end = std::min(layers, first + thickness);
      slabs_.push_back({first, end, strip_at(first), strip_at(end)});
    }
  }

  // Calls visit(index, tile, columns) for each of the slab's tiles that `wanted` accepts.
  template <typename Wanted, typename Visit>
  void for_each_tile(const Slab& slab, const Wanted& wanted, const Visit& visit) {
    for (std::size_t strip = slab.first_strip; strip < slab.end_strip; ++strip) {
      const std::size_t plane = strip / tiles_down_, row = strip % tiles_down_ * kTileRows;
      const std::size_t first_cell = (plane * shape_.rows() + row) * shape_.columns();
      const auto rows = static_cast<std::uint32_t>(std::min(kTileRows, shape_.rows() - row));
      std::size_t index = strip * tiles_across_;
      for (std::size_t column = 0; column < shape_.columns(); column += kTileColumns, ++index) {
        if (!wanted(index)) continue;
        const std::uint32_t lateral_at = lateral_.index(plane, row, column);
        const auto half =
            static_cast<std::uint32_t>(column / kTileColumns % 2 * lateral_.second_half());
        const simd::Tile tile{&rows_[index * tile_rows_], lateral_at, lateral_at + half,
                              static_cast<std::uint32_t>(first_cell + column), rows};
        visit(index, tile, std::min(kTileColumns, shape_.columns() - column));
      }
    }
  }

  float drive(float input) const { return input - static_cast<float>(dynamics_.resting_level); }

  // Never falls as the drive rises, so a tile's strongest cell is its first to ignite.
  float undisturbed_state(float cell_drive, float decay) const {
    return initial_state_ * decay + cell_drive * (1 - decay);
  }

  void schedule(const Slab& slab) {
    const auto all = [](std::size_t) { return true; };
    for_each_tile(slab, all, [&](std::size_t index, const simd::Tile& tile, std::size_t columns) {
      float highest[kTileColumns];
      std::fill_n(highest, kTileColumns, kOverhangDrive);
      for (std::size_t row = 0; row < tile.row_count; ++row) {
        const float* input = &input_[tile.cell_at + row * shape_.columns()];
        for (std::size_t column = 0; column < columns; ++column) {
          highest[column] = std::max(highest[column], input[column]);
        }
      }
      const float strongest = drive(*std::max_element(highest, highest + kTileColumns));
      const auto ignited = std::partition_point(decay_.begin() + 1, decay_.end(), [&](float decay) {
        return undisturbed_state(strongest, decay) <= 0;
      });
      wake_steps_[index] = static_cast<int>(ignited - decay_.begin()) - 1;
    });
  }

  void wake(const simd::Tile& tile, std::size_t columns, int step) const {
    const float decay = decay_[step];
    for (std::size_t row = 0; row < tile.row_count; ++row) {
      const float* input = &input_[tile.cell_at + row * shape_.columns()];
      simd::TileRow cells;
      std::fill_n(cells.drive, kTileColumns, kOverhangDrive);
      for (std::size_t column = 0; column < columns; ++column) {
        cells.drive[column] = drive(input[column]);
      }
      for (std::size_t column = 0; column < kTileColumns; ++column) {
        cells.state[column] = undisturbed_state(cells.drive[column], decay);
      }
      tile.rows[row] = cells;
    }
  }

  void wake_around(std::size_t tile, int step) {
    const auto within = [](std::size_t middle, std::size_t reach, std::size_t size) {
      return std::pair(middle - std::min(middle, reach), std::min(size, middle + reach + 1));
    };
    const auto& radii = lateral_.radii();
    const std::size_t strip = tile / tiles_across_;
    const auto planes = within(strip / tiles_down_, radii[0], shape_.planes());
    const auto down = within(strip % tiles_down_, divide_up(radii[1], kTileRows), tiles_down_);
    const auto across =
        within(tile % tiles_across_, divide_up(radii[2], kTileColumns), tiles_across_);
    for (std::size_t plane = planes.first; plane < planes.second; ++plane) {
      for (std::size_t row = down.first; row < down.second; ++row) {
        int* wake_steps = &wake_steps_[(plane * tiles_down_ + row) * tiles_across_];
        for (std::size_t column = across.first; column < across.second; ++column) {
          wake_steps[column] = std::min(wake_steps[column], step);
        }
      }
    }
  }

  void receive_flips(std::size_t index, int step) {
    Slab& slab = slabs_[index];
    for (std::size_t from = index ? index - 1 : 0; from < std::min(slabs_.size(), index + 2);
         ++from) {
      const std::vector<simd::Flips>& flips = slabs_[from].flips[(step + 1) % 2];
      lateral_.apply(flips.data(), flips.data() + flips.size(), slab.first_layer, slab.end_layer,
                     slab.scratch);
    }
  }

  void advance(Slab& slab, int step) {
    const auto step_tile = simd::kernels<simd::FieldKernels>().step_tile;
    const simd::TileStep common{lateral_.values(),
                                lateral_.second_half(),
                                lateral_.row_stride(),
                                lateral_.unit(),
                                times_.data(),
                                shape_.columns(),
                                dynamics_.rate(),
                                static_cast<float>(step * dynamics_.time_step),
                                static_cast<float>(dynamics_.time_step)};
    std::vector<simd::Flips>& flips = slab.flips[step % 2];
    std::size_t count = 0;
    const auto awake = [&](std::size_t index) { return wake_steps_[index] <= step; };
    for_each_tile(slab, awake, [&](std::size_t index, const simd::Tile& tile, std::size_t columns) {
      if (wake_steps_[index] == step) wake(tile, columns, step);
      if (flips.size() < count + kTileRows) flips.resize(count + count / 2 + 4 * kTileRows);
      const std::size_t before = count;
      count = step_tile(tile, common, &flips[count]) - flips.data();
      if (!has_fired_[index] && count > before) {
        has_fired_[index] = true;
        slab.first_fired.push_back(index);
      }
    });
    flips.resize(count);
  }

  Span<const float> input_;
  GridShape shape_;
  const Dynamics& dynamics_;
  float initial_state_;
  int steps_;
  StampedLateral lateral_;
  std::size_t tile_rows_, tiles_down_, tiles_across_;
  std::vector<int> wake_steps_;
  std::vector<char> has_fired_;
  std::unique_ptr<simd::TileRow[]> rows_;  // left unwritten while asleep, which costs no memory
  std::vector<float> decay_;               // (1 - rate) to the power of the step
  std::vector<float> times_;
  std::vector<Slab> slabs_;
};

}  // namespace

std::vector<float> ignition_times(Span<const float> input, const GridShape& shape,
                                  const Dynamics& dynamics, float initial_state, int steps,
                                  const Runner& runner) {
  constexpr int kMostSteps = 1 << 24;
  dynamics.validate();
  shape.require_cells(input.size(), "the input");
  require(dynamics.steepness == 0, "ignition times need Heaviside firing");
  require(initial_state <= 0 && std::isfinite(initial_state),
          "ignition times need an initial state of at most 0, not ", initial_state);
  require(steps >= 0 && steps <= kMostSteps, "the number of steps must be from 0 to ", kMostSteps,
          ", not ", steps);
  return TiledField(input, shape, dynamics, initial_state, steps).run(runner);
}

}  // namespace dynaclust
