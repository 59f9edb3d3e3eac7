// The medium: grids that halve, with a neuron in each cell that holds data and none elsewhere.
// A cell is looked into only while it has neighbours, so strays, groups far apart and wide fields
// all cost what their rows cost.
#pragma once

#include <vector>

#include "base/arithmetic.hpp"
#include "base/buffer.hpp"
#include "dynaclust/tree/merge_tree.hpp"
#include "grid/constants.hpp"
#include "rows/sites.hpp"

namespace dynaclust {

// Each grid serves two bandwidths, the second narrower by the root of 2. A scale counts them all:
// it is twice the grid's number, plus the band.
constexpr int kBands = 2;
constexpr int kProfile = 3 * kBands;

// Most passes read only the first of its two cache lines.
struct alignas(64) Neuron {
  Point centre;  // Of its sites' mass.
  float mass, variance;
  float rows;           // The mass before any cap.
  float input[kBands];  // The blurred mass: s of equation 2.6.
  float borrowed;       // The part of the wider input that comes from even cells of coarser grids.
  float reach;          // To its farthest child, in its children's cells.
  std::int32_t first_child, last_child;  // The last is one past the end.
  std::int32_t parent;                   // The first grid's neuron is its own.

  std::int32_t heaviest_child;
  std::int32_t begin, end;  // Its sites.
  float lump[kBands];       // The mass of one independent observation in the input.
  // The log density of the other observations, at its own scales and, as means over its children
  // and theirs, at the next four.
  float density[kProfile];
  // Means over its sites of the log density at which each has a few neighbours, of its square and
  // of the scale at which that is.
  float own_density, own_square, own_scale;
  bool own_is_settled;
  bool is_even;  // It has no finer structure to show.

  bool is_split() const { return last_child > first_child; }
  std::int32_t middle_site() const { return begin + (end - begin) / 2; }
  float neighbours(int band) const {
    return std::max(input[band] - variance / mass, 0.0f) / lump[band];
  }
};

// A neuron's links to all the others within the wider kernel; those within the narrower come
// first. Links to itself, which weigh nothing, fill both counts up to multiples of four.
struct Links {
  const std::int32_t* to;
  std::int32_t count[kBands];

  // Squared, in 256ths of the wider kernel's squared radius.
  const std::uint8_t* lengths() const {
    return reinterpret_cast<const std::uint8_t*>(to + count[0]);
  }
};

struct Grid {
  Buffer<Neuron> neurons;
  Buffer<Links> links;

  std::int32_t size() const { return static_cast<std::int32_t>(neurons.size()); }
  // Calls visit(neuron, length) for the neuron itself and for each that it is linked to.
  template <typename Visit>
  void around(std::int32_t index, const Visit& visit) const {
    const Links own = links[index];
    visit(index, 0);
    for (int link = 0; link < own.count[0]; ++link) {
      if (own.to[link] != index) visit(own.to[link], own.lengths()[link]);
    }
  }
};

// The biweight kernel, for each band and squared length.
struct KernelTable {
  float weight[kBands][256]{};
  constexpr KernelTable() {
    for (int band = 0; band < kBands; ++band) {
      for (int length = 0; length < (band ? 128 : 255); ++length) {
        weight[band][length] = square(1 - (length + 0.5f) * (1 << band) / 256);
      }
    }
  }
};
inline constexpr KernelTable kKernel;

struct ScaleSpace {
  int dimensions, first_depth;
  std::vector<Grid> grids = {};                    // The first has one neuron.
  std::vector<Buffer<std::int32_t>> storage = {};  // Of their links.

  int scales() const { return kBands * static_cast<int>(grids.size()); }
  double cells_per_unit(int grid) const { return power_of_two(first_depth + grid); }
  double radius(double scale) const {
    return constants::kRadius * two_to(-first_depth - scale / 2);
  }
  // Adding this to a log density gives the log of the mass under the kernel.
  float log_volume(float scale) const { return -dimensions * (first_depth + scale / 2); }
  // The kernel's integral, in the units of `log_volume`.
  double kernel_volume() const;
  // The log density around a neuron that is not split, at a scale finer than its own.
  float density_within(const Neuron& neuron, int scale) const {
    const float least = lg(constants::kCountFloor * neuron.lump[1]) - log_volume(scale);
    return neuron.is_even ? neuron.density[1] : std::max(neuron.density[1], least);
  }
};

// The standard deviation of the wider kernel along an axis, in cells.
double bandwidth_in_cells(int dimensions);

ScaleSpace blur_at_every_scale(const Sites& sites, int first_depth, const Runner& runner);

constexpr std::size_t kNeuronsPerTask = 512;

}  // namespace dynaclust
