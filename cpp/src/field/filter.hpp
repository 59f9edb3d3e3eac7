// One term of a kernel, applied to a grid a band at a time.
#pragma once

#include <memory>
#include <vector>

#include "dynaclust/field/grid.hpp"
#include "dynaclust/field/kernel.hpp"
#include "dynaclust/runner.hpp"

namespace dynaclust {

// Less work than this is over before a second thread has woken.
constexpr std::size_t kTaskCells = 32768;

// Consecutive rows of one plane.
struct Band {
  std::size_t plane, first_row, end_row;
};

// Working memory that a thread keeps from one band to the next.
struct FilterScratch {
  std::vector<float> values;
  std::vector<const float*> lines;
};

class Filter {
 public:
  virtual ~Filter() = default;
  // The work on the whole source that must come before any of its bands.
  virtual void prepare(const float* /*source*/, const Runner&) {}
  // Several threads may call this at once.
  virtual void write(const float* source, Band band, float* out, FilterScratch&) const = 0;
};

std::vector<std::unique_ptr<Filter>> filters_for(const GridShape& shape, const Kernel& kernel);

// Both are exact, at a cost that grows with the radius.
std::unique_ptr<Filter> separable_filter(const GridShape& shape, const Gaussian& gaussian);
std::unique_ptr<Filter> ball_filter(const GridShape& shape, const Ball& ball);

// Gathers the source onto nodes that lie `spacing` cells apart, convolves there, and interpolates
// back, both with cubic B-splines.
std::unique_ptr<Filter> coarse_filter(const GridShape& shape, double spacing,
                                      const Kernel& coarse_kernel);

// The cells of one row that are inside a ball: those within `reach` columns of its centre.
struct Chord {
  std::ptrdiff_t plane, row;
  std::size_t reach;
};
std::vector<Chord> ball_chords(int dimensions, double radius);

}  // namespace dynaclust
