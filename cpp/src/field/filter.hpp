// One term of a kernel, applied to a grid a band at a time.
#pragma once

#include <memory>
#include <vector>

#include "dynaclust/field/grid.hpp"
#include "dynaclust/field/kernel.hpp"
#include "dynaclust/runner.hpp"

namespace dynaclust {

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

// Exact, at a cost that grows with the radius.
std::unique_ptr<Filter> separable_filter(const GridShape& shape, const Gaussian& gaussian);

}  // namespace dynaclust
