// The integrate-and-fire network, exactly and with no time step.
//
// Between pulses v' = (2 - v) / 10. With clock = exp(t / 10), key = (2 - v) * clock stays constant,
// and v reaches the threshold of 1 when the clock reaches the key. A pulse J lowers the key by
// J * clock. Global inhibition raises every key alike, so it is one shared offset.
#include <cmath>
#include <deque>

#include "cycles.hpp"
#include "dynaclust/errors.hpp"
#include "membranes.hpp"

namespace dynaclust::spiking {
namespace {

constexpr double kLeakTime = 10;
constexpr double kRestingPotential = 2;
// exp(6.77 / 10): a dead time of 6.77 gives the continuous neuron's period. Written out so that no
// label depends on a maths library.
constexpr double kDeadTimeFactor = 1.9679649726077595;
constexpr double kLargestClock = 1e100;

template <typename Links>
class EventRun {
 public:
  EventRun(const Links& network, const Dynamics& dynamics, const Runner& runner)
      : network_(network),
        dynamics_(dynamics),
        runner_(runner),
        membranes_(membranes_of(network)),
        cycles_(network.size(), dynamics) {}

  Run from(Span<const double> potentials) {
    for (std::size_t i = 0; i < potentials.size(); ++i) {
      membranes_.wake(static_cast<std::int32_t>(i), kRestingPotential - potentials[i], true,
                      {0, potentials[i]});
    }
    for (;;) {
      advance_to_next_spike();
      avalanche();
      const bool complete = cycles_.complete();
      if (complete && !cycles_.end_cycle()) return cycles_.finish();
      if (complete || clock_ > kLargestClock) wind_back(complete);
    }
  }

 private:
  struct DeadVolley {
    double wakes_at;
    std::size_t size;
  };

  double next_spike() const { return membranes_.lowest() + offset_; }

  void advance_to_next_spike() {
    for (; !dead_volleys_.empty(); dead_volleys_.pop_front()) {
      const DeadVolley& volley = dead_volleys_.front();
      if (next_spike() < volley.wakes_at) break;
      ++woken_;
      const double reset = kRestingPotential * volley.wakes_at - offset_;
      for (std::size_t k = 0; k < volley.size; ++k, dead_.pop_front()) {
        membranes_.wake(dead_.front(), reset, cycles_.may_fire(dead_.front()), {woken_, 0});
      }
    }
    clock_ = std::max(clock_, next_spike());
    require(std::isfinite(clock_) && next_spike() <= clock_,
            "the pulses are too large to simulate; lower the gain or gamma");
  }

  // Time stands still. The highest potential fires, exact ties together, until none is at the
  // threshold, so the neurons' order plays no part.
  void avalanche() {
    const double time = epoch_ + kLeakTime * std::log(clock_);
    const std::size_t dead_before = dead_.size();
    while (next_spike() <= clock_) {
      firing_.clear();
      membranes_.take_lowest(firing_);
      for (const std::int32_t neuron : firing_) {
        membranes_.deliver(neuron, clock_);
        offset_ += dynamics_.inhibition * network_.share(neuron) * clock_;
        cycles_.spike(neuron, time);
        dead_.push_back(neuron);
        if (--until_poll_ > 0) continue;
        until_poll_ = membranes_.spikes_between_polls();
        runner_.poll();
      }
    }
    cycles_.end_volley();
    dead_volleys_.push_back({clock_ * kDeadTimeFactor, dead_.size() - dead_before});
  }

  // Keeps the clock from overflowing. A power of two rounds nothing.
  void wind_back(bool new_cycle) {
    const double factor = std::ldexp(1.0, -std::ilogb(clock_));
    membranes_.rescale(factor, new_cycle);
    for (DeadVolley& volley : dead_volleys_) volley.wakes_at *= factor;
    epoch_ -= kLeakTime * std::log(factor);
    clock_ *= factor;
    offset_ *= factor;
  }

  const Links& network_;
  const Dynamics& dynamics_;
  const Runner& runner_;
  decltype(membranes_of(network_)) membranes_;
  Cycles cycles_;
  double clock_ = 1, offset_ = 0;
  double epoch_ = 0;  // The time at which the clock read 1.
  std::vector<std::int32_t> firing_;
  std::deque<std::int32_t> dead_;
  std::deque<DeadVolley> dead_volleys_;
  std::int32_t woken_ = 0;
  std::size_t until_poll_ = 1;
};

}  // namespace

Run run_events(const Network& network, const Dynamics& dynamics, Span<const double> potentials,
               const Runner& runner) {
  return std::visit(
      [&](const auto& links) { return EventRun(links, dynamics, runner).from(potentials); },
      network);
}

}  // namespace dynaclust::spiking
