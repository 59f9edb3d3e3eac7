// When each cell of a field first rises above zero.
#pragma once

#include <vector>

#include "dynaclust/field/integrator.hpp"

namespace dynaclust {

// Takes `steps` Euler steps from a uniform state of at most zero, and gives each cell's first
// ignition time, interpolated within its step, or infinity if it never ignites.
//
// Only cells that flip change the lateral term, and only tiles near activity are stepped. For that
// the firing must be the Heaviside step, and the kernel a sum of Gaussians with a radius of at most
// 24 cells; 8 or less is fastest. The weights are rounded so that any lateral term fits 16 bits.
// Working memory is about 12 bytes for each cell near activity, and next to none for the others.
std::vector<float> ignition_times(Span<const float> input, const GridShape& shape,
                                  const Dynamics& dynamics, float initial_state, int steps,
                                  const Runner& runner);

}  // namespace dynaclust
