#include "dynaclust/field/integrator.hpp"

#include <algorithm>
#include <cmath>

#include "base/simd/field_kernels.hpp"
#include "dynaclust/errors.hpp"

namespace dynaclust {

void Dynamics::validate() const {
  kernel.validate();
  require(std::isfinite(resting_level), "h must be finite, not ", resting_level);
  require(tau > 0 && std::isfinite(tau), "tau must be positive and finite, not ", tau);
  require(time_step > 0, "the time step must be positive, not ", time_step);
  require(time_step <= tau, "a time step of ", time_step, " is unstable: it overshoots unless it ",
          "is at most tau, ", tau);
  require(steepness >= 0 && std::isfinite(steepness),
          "the steepness must be positive and finite, not ", steepness);
}

Integrator::Integrator(const GridShape& shape, const Dynamics& dynamics, std::vector<float> input,
                       std::vector<float> initial_state)
    : shape_(shape),
      dynamics_(dynamics),
      lateral_(shape, dynamics.kernel),
      input_(std::move(input)),
      state_(std::move(initial_state)),
      firing_(shape.cells()),
      next_firing_(shape.cells()) {
  dynamics.validate();
  shape.require_cells(input_.size(), "the input");
  shape.require_cells(state_.size(), "the initial state");
  simd::kernels<simd::FieldKernels>().fire(firing_.data(), state_.data(), state_.size(),
                                           static_cast<float>(dynamics.steepness));
}

float Integrator::step(const Runner& runner) {
  const auto& kernels = simd::kernels<simd::FieldKernels>();
  const float rate = dynamics_.rate();
  std::vector<float> changes(runner.threads());
  lateral_.apply(firing_, runner, [&](std::size_t first, Span<const float> lateral) {
    const float change = kernels.euler_step(&state_[first], lateral.data(), &input_[first],
                                            lateral.size(), dynamics_.resting_level, rate);
    kernels.fire(&next_firing_[first], &state_[first], lateral.size(), dynamics_.steepness);
    float& largest = changes[Runner::worker() % changes.size()];
    largest = std::max(largest, change);
  });
  firing_.swap(next_firing_);
  return *std::max_element(changes.begin(), changes.end());
}

}  // namespace dynaclust
