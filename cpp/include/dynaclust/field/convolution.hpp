// Convolution of a grid with a kernel. Everything outside the grid counts as zero.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "dynaclust/field/grid.hpp"
#include "dynaclust/field/kernel.hpp"
#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

class Filter;

// The cost for each cell is bounded, however wide the kernel is: wide terms are computed on a
// coarser grid. A Gaussian with a sigma above 8 cells is then right to 2e-4 of its peak. A ball
// with a radius above 64 cells (16 in a volume) keeps its mass, but gets an edge that is soft over
// 1% (5%) of its radius.
class Convolution {
 public:
  // Receives the result for consecutive cells, while it is still in the cache.
  using Sink = std::function<void(std::size_t first_cell, Span<const float> values)>;

  Convolution(const GridShape& shape, const Kernel& kernel);
  Convolution(Convolution&&) noexcept;
  ~Convolution();

  // Each cell reaches the sink once, from any of the runner's threads.
  void apply(Span<const float> source, const Runner& runner, const Sink& sink);
  // The result must not overlap the source.
  void apply(Span<const float> source, const Runner& runner, Span<float> result);

 private:
  struct Workspace;

  GridShape shape_;
  std::vector<std::unique_ptr<Filter>> filters_;
  std::vector<Workspace> workspaces_;  // one for each thread
};

std::vector<float> convolve(Span<const float> source, const GridShape& shape, const Kernel& kernel,
                            const Runner& runner);

inline std::vector<float> blur(Span<const float> source, const GridShape& shape,
                               const Gaussian& gaussian, const Runner& runner) {
  return convolve(source, shape, Kernel{{gaussian}}, runner);
}

}  // namespace dynaclust
