// The neurons' keys (see events.cpp), kept so that the next to fire is quick to find.
//
// A neuron is ready, waiting (it integrates, but has had its spike of this cycle) or dead. A dead
// neuron's key is kNever, which no pulse changes.
#pragma once

#include "base/simd/dispatch.hpp"
#include "base/simd/spiking_kernels.hpp"
#include "dynaclust/spiking/network.hpp"
#include "min_tree.hpp"

namespace dynaclust::spiking {

// How many volleys had woken when a neuron last did, and the potential that it then had.
using History = std::pair<std::int32_t, double>;

class DenseMembranes {
 public:
  explicit DenseMembranes(const DenseNetwork& network)
      : network_(network),
        size_(network.size()),
        blocks_((size_ + kBlock - 1) / kBlock),
        bars_(size_),
        histories_(size_),
        awake_(blocks_.size()),
        lows_(blocks_.size(), kNever) {
    std::fill_n(keys(), size_, kNever);
  }

  std::size_t spikes_between_polls() const { return 1 + (1 << 20) / size_; }

  double lowest() const { return lowest_; }

  // Strong inhibition squeezes all potentials together until rounding makes them equal. Only
  // neurons with one history can truly tie, so of the others those with the latest go first.
  void take_lowest(std::vector<std::int32_t>& neurons) {
    for (std::size_t block = 0; block < lows_.size(); ++block) {
      if (lows_[block] != lowest_ || awake_[block] == 0) continue;
      for (std::size_t i = block * kBlock; i < std::min(size_, (block + 1) * kBlock); ++i) {
        if (keys()[i] != lowest_ || bars_[i] != 0) continue;
        if (!neurons.empty() && histories_[i] > histories_[neurons[0]]) neurons.clear();
        if (neurons.empty() || histories_[i] == histories_[neurons[0]]) {
          neurons.push_back(static_cast<std::int32_t>(i));
        }
      }
    }
    for (const std::int32_t neuron : neurons) {
      keys()[neuron] = lows_[neuron / kBlock] = kNever;
      --awake_[neuron / kBlock];
    }
  }

  void deliver(std::int32_t source, double clock) {
    const simd::KeyBlocks blocks{keys(), any_waiting_ ? bars_.data() : nullptr, awake_.data(),
                                 lows_.data()};
    lowest_ = kernels_.deliver(network_.pulse_row(source, -clock), blocks);
  }

  void wake(std::int32_t neuron, double key, bool ready, History history) {
    keys()[neuron] = key;
    histories_[neuron] = history;
    bars_[neuron] = ready ? 0 : kNever;
    any_waiting_ |= !ready;
    ++awake_[neuron / kBlock];
    if (ready) offer(neuron);
  }

  // Scales the keys, and perhaps makes the waiting neurons ready.
  void rescale(double factor, bool release) {
    if (release) std::fill(bars_.begin(), bars_.end(), 0);
    any_waiting_ &= !release;
    std::fill(lows_.begin(), lows_.end(), lowest_ = kNever);
    for (std::size_t i = 0; i < size_; ++i) {
      keys()[i] *= factor;
      if (bars_[i] == 0) offer(i);
    }
  }

 private:
  static constexpr std::size_t kBlock = simd::kBlock;

  // A vector store that straddles two cache lines costs double.
  struct alignas(64) Block {
    double keys[kBlock];
  };

  double* keys() { return reinterpret_cast<double*>(blocks_.data()); }

  void offer(std::size_t neuron) {
    lows_[neuron / kBlock] = std::min(lows_[neuron / kBlock], keys()[neuron]);
    lowest_ = std::min(lowest_, keys()[neuron]);
  }

  const DenseNetwork& network_;
  const simd::SpikingKernels& kernels_ = simd::kernels<simd::SpikingKernels>();
  std::size_t size_;
  std::vector<Block> blocks_;
  std::vector<float> bars_;  // kNever for a waiting neuron, otherwise 0.
  std::vector<History> histories_;
  std::vector<std::uint8_t> awake_;
  std::vector<double> lows_;
  double lowest_ = kNever;
  bool any_waiting_ = false;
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
