// The neurons' keys (see events.cpp), kept so that the next to fire is quick to find.
//
// A neuron is ready, waiting (it integrates, but has had its spike of this cycle) or dead. A dead
// neuron's key is kNever, which no pulse changes.
#pragma once

#include "dynaclust/spiking_network.hpp"
#include "min_tree.hpp"
#include "simd/dispatch.hpp"
#include "simd/spiking_kernels.hpp"

namespace dynaclust::spiking {

// How many volleys had woken when a neuron last did, and the potential that it then had.
using History = std::pair<std::int32_t, double>;

class DenseMembranes {
 public:
  explicit DenseMembranes(const DenseNetwork& network)
      : network_(network),
        keys_(network.size(), kNever),
        bars_(network.size()),
        histories_(network.size()) {}

  std::size_t spikes_between_polls() const { return 1 + (1 << 20) / keys_.size(); }

  double lowest() const { return lowest_; }

  // Strong inhibition squeezes all potentials together until rounding makes them equal. Only
  // neurons with one history can truly tie, so of the others those with the latest history go
  // first.
  void take_lowest(std::vector<std::int32_t>& neurons) {
    const auto find = simd::kernels<simd::SpikingKernels>().find;
    const std::size_t size = keys_.size();
    for (std::size_t i = 0; (i = find(keys_.data(), i, size, lowest_)) < size; ++i) {
      if (bars_[i] != 0) continue;
      if (!neurons.empty() && histories_[i] > histories_[neurons[0]]) neurons.clear();
      if (neurons.empty() || histories_[i] == histories_[neurons[0]]) {
        neurons.push_back(static_cast<std::int32_t>(i));
      }
    }
    for (const std::int32_t neuron : neurons) keys_[neuron] = kNever;
  }

  void deliver(std::int32_t source, double clock) {
    lowest_ = network_.add_pulses(source, -clock, keys_.data(), bars_.data());
  }

  void wake(std::int32_t neuron, double key, bool ready, History history) {
    keys_[neuron] = key;
    histories_[neuron] = history;
    bars_[neuron] = ready ? 0 : kNever;
    if (ready) lowest_ = std::min(lowest_, key);
  }

  // Scales the keys, and perhaps makes the waiting neurons ready.
  void rescale(double factor, bool release) {
    for (double& key : keys_) key *= factor;
    if (release) std::fill(bars_.begin(), bars_.end(), 0);
    lowest_ = kNever;
    for (std::size_t i = 0; i < keys_.size(); ++i) lowest_ = std::min(lowest_, keys_[i] + bars_[i]);
  }

 private:
  const DenseNetwork& network_;
  std::vector<double> keys_;
  std::vector<float> bars_;  // kNever for a waiting neuron, otherwise 0.
  std::vector<History> histories_;
  double lowest_ = kNever;
};

class SparseMembranes {
 public:
  explicit SparseMembranes(const SparseNetwork& network)
      : network_(network), ready_(network.size()), held_(network.size()), waits_(network.size()) {}

  std::size_t spikes_between_polls() const { return 1 << 12; }

  double lowest() const { return ready_.lowest(); }

  void take_lowest(std::vector<std::int32_t>& neurons) { ready_.take_lowest(neurons); }

  void deliver(std::int32_t source, double clock) {
    const double* keys = ready_.keys();
    // The branches below are hard to predict, and would make each cache miss wait for the last.
    network_.for_each_link(source, [&](std::int32_t target, float) {
      ready_.prefetch(target);
      network_.prefetch_start(target);
      fetch_early(&waits_[target]);
    });
    network_.for_each_link(source, [&](std::int32_t target, float pulse) {
      if (waits_[target]) {
        held_[target] -= clock * pulse;
      } else if (ready_.lower(target, keys[target] - clock * pulse)) {
        ready_.prefetch_siblings(target);
        network_.prefetch_links(target);
      }
    });
  }

  void wake(std::int32_t neuron, double key, bool ready, History) {
    waits_[neuron] = !ready;
    if (ready) {
      ready_.lower(neuron, key);
    } else {
      held_[neuron] = key;
    }
  }

  void rescale(double factor, bool release) {
    double* keys = ready_.keys();
    for (std::size_t i = 0; i < held_.size(); ++i) {
      if (release && waits_[i]) {
        keys[i] = held_[i];
        waits_[i] = false;
      }
      keys[i] *= factor;
      held_[i] *= factor;
    }
    ready_.rebuild();
  }

 private:
  const SparseNetwork& network_;
  MinTree ready_;
  std::vector<double> held_;  // The keys of the waiting neurons.
  std::vector<std::uint8_t> waits_;
};

inline DenseMembranes membranes_of(const DenseNetwork& network) { return DenseMembranes(network); }
inline SparseMembranes membranes_of(const SparseNetwork& network) {
  return SparseMembranes(network);
}

}  // namespace dynaclust::spiking
