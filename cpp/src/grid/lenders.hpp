// An even cell has no neurons on finer grids. It lends its mass to those near it, so that they see
// no false edge.
#pragma once

#include "grid/scale_space.hpp"

namespace dynaclust {

class Lenders {
 public:
  // Starts the inputs of the last grid. Call it for each grid after the first, in turn.
  void lend(ScaleSpace& space, const Runner& runner);

 private:
  struct Lender {
    const Neuron* neuron;
    float half_side;  // In the cells of the grid that is being made.
  };
  // The lenders near a neuron, as a run in the list of its parent's task.
  struct Run {
    std::uint32_t list, begin, end;
  };
  struct Level {
    std::vector<std::vector<Lender>> lists;
    std::vector<Run> runs;
  };
  void lend_within(ScaleSpace& space, std::size_t begin, std::size_t end, Level& next) const;

  Level last_;
};

}  // namespace dynaclust
