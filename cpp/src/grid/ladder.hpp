// The data blurred at a ladder of bandwidths, each on a grid of its own.
#pragma once

#include <functional>
#include <vector>

#include "dynaclust/field/grid.hpp"
#include "dynaclust/runner.hpp"
#include "grid/sites.hpp"

namespace dynaclust {

// Levels are effective counts: where the data is even, their variance equals their mean.
struct Rung {
  Lattice grid;
  GridShape shape;  // The grid without its ignored axes.
  std::vector<float> counts;
  std::vector<float> squares;  // Counts of squared weights, if weights are lumps.
  std::vector<float> level;
  std::vector<float> wide_level;  // Blurred twice as far, in the same units.
  std::vector<std::int32_t> occupied;

  double kernel_cells = 1;  // The cells that one effective count covers.
  double own = 1;           // What an observation adds to the level at its own place.
  double area = 0;          // The kernels that it takes to cover the data.
  float median = 0;         // Of the level, over the data.
  float reference = 0;      // Its 90th percentile: the level at which the field's input is 1.
  // How much denser the data's neighbours look than at twice the bandwidth; 0 if they are even.
  double sharpening = 0;
  // The same as a multiple of what chance gives. Clumps smaller than the kernel keep it constant.
  double clumping = 0;

  Rung(const Lattice& lattice, std::vector<float> cell_counts, std::vector<float> cell_squares,
       const Runner& runner);

  double kernel_volume() const;
  float level_at(const Point& point) const;
  // The level that the other sites make at this one.
  double level_without(const Site& site) const;
};

struct Ladder {
  std::vector<Rung> rungs;  // From coarse to fine, by factors of the square root of 2.
  bool unresolved = false;  // There is structure finer than the last rung.
};

// `work_share` scales the cells that are spent where the data gives no reason to look closer.
// A positive `bandwidth` is that of the last rung, unless that leaves the ladder unresolved.
// The ladder also ends at a rung for which `enough` holds.
Ladder build_ladder(const Sites& sites, double work_share, double bandwidth,
                    const std::function<bool(const Rung&)>& enough, const Runner& runner);

}  // namespace dynaclust
