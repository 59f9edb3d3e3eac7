// Interaction kernels on a grid. Lengths are in cells.
#pragma once

#include <cstddef>
#include <vector>

namespace dynaclust {

// A Gaussian whose weights sum to `mass`. Sigma is its standard deviation, which is the sigma of
// equation 2.5 over the square root of 2.
struct Gaussian {
  double sigma;
  double mass = 1;
  // Each axis is cut off after this many standard deviations, to the nearest cell.
  double reach = 4;

  std::size_t radius() const;
  // The weights along one axis at distances 0 to radius(). Both sides together sum to 1.
  std::vector<double> axis_weights() const;
};

// The same weight for every cell within `radius`.
struct Ball {
  double radius;
  double weight;
};

// The weights w of equation 2.6, as a sum of terms. Equation 2.2 is a Gaussian and a constant, 2.3
// is two Gaussians, and 2.4 is two balls.
struct Kernel {
  std::vector<Gaussian> gaussians = {};
  std::vector<Ball> balls = {};
  double constant = 0;

  // Throws unless every number is finite and every length positive.
  void validate() const;
};

}  // namespace dynaclust
