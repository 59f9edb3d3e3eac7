// The data blurred at one bandwidth.
#pragma once

#include <vector>

#include "dynaclust/field/grid.hpp"
#include "dynaclust/runner.hpp"
#include "grid/level_histogram.hpp"
#include "grid/sites.hpp"

namespace dynaclust {

// Sites binned linearly.
struct Counts {
  Lattice grid;
  std::vector<float> counts;
  std::vector<float> squares;  // Of the weights, if weights are lumps.
};

// The grid without its ignored axes.
GridShape shape_of(const Lattice& grid);

// Levels are effective counts: where the data is even, their variance equals their mean.
struct Rung : Counts {
  GridShape shape;
  std::vector<float> level;
  std::vector<float> wide_level;  // Blurred twice as far, in the same units.
  std::vector<std::int32_t> occupied;

  double kernel_width = 1;  // In cells.
  double kernel_cells = 1;  // The cells that one effective count covers.
  double own = 1;           // What an observation adds to the level at its own place.
  double area = 0;          // The kernels that it takes to cover the data.
  double mass_with_few_neighbours = 0;
  // Percentiles 10, 50 and 90 of the level over the data. The field's input is 1 at the last.
  float sparse = 0, median = 0, dense = 0;
  // How much denser the data's neighbours look than at twice the bandwidth; 0 if they are even.
  double sharpening = 0;
  // The same as a multiple of what chance gives. Clumps smaller than the kernel keep it constant.
  double clumping = 0;
  // The variance of the level over its mean: below 1 where the sites keep apart from each other.
  double dispersion = 1;
  bool is_curves = false;  // Finer rungs go on sharpening the data, as they do not a blob.

  Rung(Counts binned, const Runner& runner);

  // Whether the data is mostly in groups no wider than the blur.
  bool shows_points() const { return 3 * sharpening > (1 << shape.dimensions()) - 1; }
  double kernel_volume() const;
  std::vector<float> level_on(const Lattice& other) const;
  // The level that the other sites make at this one.
  double level_without(const Site& site) const;
};

}  // namespace dynaclust
