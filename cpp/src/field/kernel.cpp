#include "dynaclust/field/kernel.hpp"

#include <cmath>

#include "dynaclust/errors.hpp"

namespace dynaclust {

std::size_t Gaussian::radius() const { return static_cast<std::size_t>(reach * sigma + 0.5); }

std::vector<double> Gaussian::axis_weights() const {
  std::vector<double> weights(radius() + 1, 1);
  double total = 1;
  for (std::size_t distance = 1; distance < weights.size(); ++distance) {
    const double deviations = static_cast<double>(distance) / sigma;
    weights[distance] = std::exp(-deviations * deviations / 2);
    total += 2 * weights[distance];
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

void Kernel::validate() const {
  constexpr double kLongest = 1e9;
  for (const Gaussian& gaussian : gaussians) {
    require(gaussian.sigma > 0 && gaussian.sigma < kLongest,
            "a Gaussian's sigma must be positive and below 1e9 cells, not ", gaussian.sigma);
    require(gaussian.reach > 0 && gaussian.reach < 100,
            "a Gaussian's reach must be positive and below 100, not ", gaussian.reach);
    require(std::isfinite(gaussian.mass), "a Gaussian's mass must be finite");
  }
  for (const Ball& ball : balls) {
    require(ball.radius > 0 && ball.radius < kLongest,
            "a ball's radius must be positive and below 1e9 cells, not ", ball.radius);
    require(std::isfinite(ball.weight), "a ball's weight must be finite");
  }
  require(std::isfinite(constant), "a kernel's constant must be finite");
}

}  // namespace dynaclust
