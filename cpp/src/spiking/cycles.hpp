// Divides a run's spikes into volleys and cycles, and notices when the cycles repeat.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "dynaclust/spiking.hpp"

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
  }

  bool may_fire(std::int32_t neuron) const { return !dynamics_.one_spike || spikes_[neuron] == 0; }

  void spike(std::int32_t neuron, double time) {
    silent_ -= spikes_[neuron] == 0;
    if (spikes_[neuron] < kMostLaps) ++spikes_[neuron];
    lapped_ |= spikes_[neuron] == kMostLaps;
    run_.volleys[neuron] = volley_;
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
    if (!is_new) run_.period = run_.cycles - earlier->second;
    if (!is_new || run_.cycles >= dynamics_.max_cycles) return false;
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
