// Amari's field on a grid, equation 2.6:  tau du_i/dt = -u_i + sum_j w_ij theta(u_j) + s_i - h.
#pragma once

#include <vector>

#include "dynaclust/field/convolution.hpp"

namespace dynaclust {

struct Dynamics {
  Kernel kernel;
  double resting_level;  // h
  double tau;
  double time_step;
  // theta(u) = 1 / (1 + exp(-steepness u)). Zero stands for the Heaviside step, 1 where u > 0.
  double steepness = 0;

  float rate() const { return static_cast<float>(time_step / tau); }
  // Throws if a number is out of range or the step is unstable.
  void validate() const;
};

// Euler's method, with the lateral term convolved afresh at every step.
class Integrator {
 public:
  Integrator(const GridShape& shape, const Dynamics& dynamics, std::vector<float> input,
             std::vector<float> initial_state);

  // Returns the largest change of a cell.
  float step(const Runner& runner);

  const GridShape& shape() const { return shape_; }
  Span<const float> state() const { return state_; }

 private:
  GridShape shape_;
  Dynamics dynamics_;
  Convolution lateral_;
  std::vector<float> input_, state_;
  std::vector<float> firing_;  // theta(state_)
  std::vector<float> next_firing_;
};

}  // namespace dynaclust
