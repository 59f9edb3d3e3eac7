// The two-variable continuous integrate-and-fire network, in Euler steps:
//
//   v' = -0.45 v - 0.09 + 0.35 m v + m I      m' = -m + H(m - v)      f = m while m <= v
//
// The paper does not give these equations; they are a reconstruction. I is its equation 3. Every
// spike f decays at the same rate, and so does their weighted sum, which therefore needs the
// weights only when a spike begins or ends.
#include <cmath>

#include "cycles.hpp"
#include "dynaclust/errors.hpp"

namespace dynaclust::spiking {
namespace {

constexpr double kLeak = 0.45, kBias = 0.09, kFeedback = 0.35, kExternalInput = 0.29;
// A spike's width. A longer silence ends a volley.
constexpr double kVolleyGap = 1;
// A dozen periods. A cycle ends by then even if inhibition or a steady spike has stalled it.
constexpr double kLongestCycle = 165;

template <typename Links>
class SteppedRun {
 public:
  SteppedRun(const Links& network, const Dynamics& dynamics, Span<const double> potentials)
      : network_(network),
        dynamics_(dynamics),
        cycles_(network.size(), dynamics),
        v_(potentials.begin(), potentials.end()),
        m_(network.size(), 1),
        lateral_(network.size()),
        phases_(network.size(), Phase::kCharging) {}

  Run run(const Runner& runner) {
    double cycle_began = 0;
    for (std::int64_t steps = 0;; ++steps) {
      runner.poll();
      const double time = steps * dynamics_.step;
      switch_spikes(time, runner);
      if (in_volley_ && time - last_spike_ > kVolleyGap) end_volley();
      if ((!in_volley_ && cycles_.complete()) || time - cycle_began > kLongestCycle) {
        end_volley();
        if (!cycles_.end_cycle()) return cycles_.finish();
        cycle_began = time;
      }
      euler_step();
    }
  }

 private:
  // A muted spike is one that the rule of one spike a cycle disregards.
  enum class Phase : char { kCharging, kSpiking, kMuted };

  void end_volley() {
    if (in_volley_) cycles_.end_volley();
    in_volley_ = false;
  }

  void switch_spikes(double time, const Runner& runner) {
    for (std::int32_t i = 0; i < static_cast<std::int32_t>(v_.size()); ++i) {
      const bool active = m_[i] <= v_[i];
      if (active == (phases_[i] != Phase::kCharging)) continue;
      runner.poll();
      if (!active) {
        if (phases_[i] == Phase::kSpiking) add_spike(i, -m_[i]);
        phases_[i] = Phase::kCharging;
      } else if (cycles_.may_fire(i)) {
        phases_[i] = Phase::kSpiking;
        add_spike(i, m_[i]);
        cycles_.spike(i, time);
        last_spike_ = time;
        in_volley_ = true;
      } else {
        phases_[i] = Phase::kMuted;
      }
    }
  }

  void add_spike(std::int32_t neuron, double height) {
    const double own = lateral_[neuron];
    network_.add_pulses(neuron, height, lateral_.data());
    lateral_[neuron] = own;
    activity_ += height * network_.share(neuron);
  }

  void euler_step() {
    const double step = dynamics_.step, shared = kExternalInput - dynamics_.inhibition * activity_;
    for (std::size_t i = 0; i < v_.size(); ++i) {
      const double v = v_[i], m = m_[i];
      v_[i] += step * (-kLeak * v - kBias + kFeedback * m * v + m * (shared + lateral_[i]));
      m_[i] += step * ((m > v ? 1 : 0) - m);
      lateral_[i] *= 1 - step;
    }
    activity_ *= 1 - step;
  }

  const Links& network_;
  const Dynamics& dynamics_;
  Cycles cycles_;
  std::vector<double> v_, m_, lateral_;
  std::vector<Phase> phases_;
  double activity_ = 0, last_spike_ = 0;
  bool in_volley_ = false;
};

}  // namespace

Run run_steps(const Network& network, const Dynamics& dynamics, Span<const double> potentials,
              const Runner& runner) {
  require(dynamics.step >= 1e-5 && dynamics.step <= 0.5,
          "the time step must be from 0.00001 to 0.5, not ", dynamics.step);
  return std::visit(
      [&](const auto& links) { return SteppedRun(links, dynamics, potentials).run(runner); },
      network);
}

}  // namespace dynaclust::spiking
