// Divides a run's spikes into volleys and cycles, and notices when the cycles repeat.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "dynaclust/spiking/simulate.hpp"

namespace dynaclust::spiking {

// Steele, Lea and Flood's SplitMix64.
inline std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

class Cycles {
 public:
  Cycles(std::size_t size, const Dynamics& dynamics)
      : dynamics_(dynamics), spikes_(size), silent_(size) {
    run_.volleys.assign(size, -1);
    if (!dynamics.one_spike || dynamics.neuron == Neuron::kContinuous) beats_.resize(size);
  }

  bool may_fire(std::int32_t neuron) const { return !dynamics_.one_spike || spikes_[neuron] == 0; }

  void spike(std::int32_t neuron, double time) {
    silent_ -= spikes_[neuron] == 0;
    if (spikes_[neuron] < kMostLaps) ++spikes_[neuron];
    lapped_ |= spikes_[neuron] == kMostLaps;
    run_.volleys[neuron] = volley_;
    if (!beats_.empty()) beats_[neuron] = {time, time - beats_[neuron].latest};
    if (!dynamics_.record) return;
    run_.raster.neurons.push_back(neuron);
    run_.raster.volleys.push_back(volley_);
    run_.raster.times.push_back(time);
  }

  void end_volley() { ++volley_; }

  // Free-running neurons can hold others down for ever, so a cycle does not wait for ever.
  bool complete() const { return silent_ == 0 || lapped_; }

  // Returns whether the run goes on.
  bool end_cycle() {
    ++run_.cycles;
    const auto [earlier, is_new] = seen_.emplace(fingerprint(), run_.cycles);
    run_.sharp = volleys_are_sharp();
    if (!is_new && run_.sharp) run_.period = run_.cycles - earlier->second;
    if (phases_are_locked()) run_.period = 1;
    if (run_.period > 0 || run_.cycles >= dynamics_.max_cycles) return false;
    std::fill(spikes_.begin(), spikes_.end(), 0);
    std::fill(run_.volleys.begin(), run_.volleys.end(), -1);
    silent_ = spikes_.size();
    lapped_ = false;
    first_volley_ = volley_;
    return true;
  }

  Run finish() { return std::move(run_); }

 private:
  static constexpr int kMostLaps = 8;
  static constexpr double kLockedWithin = 0.05;  // Of a period of about 14.

  struct Beat {
    double latest = 0, interval = 0;
  };

  // Weakly coupled neurons fire one by one, and continuous ones in smears, whether or not they have
  // settled. Only their phases can tell.
  bool volleys_are_sharp() const {
    const std::size_t volleys = volley_ - first_volley_;
    return beats_.empty() ||
           (dynamics_.neuron != Neuron::kContinuous && 4 * volleys <= beats_.size());
  }

  bool phases_are_locked() const {
    if (beats_.empty() || run_.cycles < 2) return false;
    std::vector<double> intervals;
    for (std::size_t i = 0; i < beats_.size(); ++i) {
      if (spikes_[i] > 0) intervals.push_back(beats_[i].interval);
    }
    if (intervals.empty()) return false;
    // A few neurons between two clusters drift from one to the other for ever.
    const auto low = intervals.begin() + intervals.size() / 10;
    const auto high = intervals.end() - 1 - intervals.size() / 10;
    std::nth_element(intervals.begin(), high, intervals.end());
    std::nth_element(intervals.begin(), low, high);
    return *high - *low < kLockedWithin;
  }

  // A hash of this cycle's partition, whatever order its volleys came in.
  std::uint64_t fingerprint() const {
    std::vector<std::uint64_t> members(volley_ - first_volley_ + 1);
    for (std::size_t i = 0; i < run_.volleys.size(); ++i) {
      if (run_.volleys[i] >= 0) members[run_.volleys[i] - first_volley_] += scramble(i);
    }
    std::uint64_t hash = 0;
    for (const std::uint64_t sum : members) hash += sum == 0 ? 0 : scramble(sum);
    return hash;
  }

  Dynamics dynamics_;
  Run run_;
  std::vector<std::uint8_t> spikes_;  // In this cycle.
  std::vector<Beat> beats_;           // Empty where the volleys alone show the period.
  std::size_t silent_;
  bool lapped_ = false;
  std::int32_t volley_ = 0, first_volley_ = 0;
  std::unordered_map<std::uint64_t, int> seen_;
};

Run run_events(const Network& network, const Dynamics& dynamics, Span<const double> potentials,
               const Runner& runner);
Run run_steps(const Network& network, const Dynamics& dynamics, Span<const double> potentials,
              const Runner& runner);

}  // namespace dynaclust::spiking
