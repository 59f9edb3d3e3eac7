// Who excites whom. A pulse is a jump in potential, in units of the gap from reset to threshold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <variant>
#include <vector>

#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust::simd {
struct PulseRow;
}

namespace dynaclust::spiking {

// Equation 2, W = (a - D) / b, and how its weights become pulses.
struct Coupling {
  double a = 0;
  double b = 1;
  double gain = 1;  // The pulses are gain * W / n.
  // Scales the positive weights into each neuron to a mean of 1, and the negative ones likewise.
  bool normalise = false;
  double balance = 1;  // Multiplies the negative weights.
};

// Every neuron is coupled to every other. The weights are never stored, so the networks of an
// ensemble share one matrix, which must outlive them.
class DenseNetwork {
 public:
  // `distances` is square and symmetric. A neuron of mass m stands for m rows.
  DenseNetwork(Span<const float> distances, Span<const double> masses, const Coupling& coupling,
               const Runner& runner);

  std::size_t size() const { return shares_.size(); }

  // The neuron's part of the whole mass.
  double share(std::size_t neuron) const { return shares_[neuron]; }

  // Adds scale times the pulse from `source` to each neuron's entry, its own included.
  void add_pulses(std::size_t source, double scale, double* entries) const;

  // Those pulses, for the vector kernels.
  simd::PulseRow pulse_row(std::size_t source, double scale) const;

 private:
  Span<const float> distances_;
  std::vector<double> shares_;
  float a_;
  bool uniform_;
  // What multiplies a positive and a negative a - D on the way into each neuron.
  std::vector<float> excitation_, inhibition_;
};

inline void fetch_early(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");  // Or GCC deletes any function that only prefetches.
}

// Each neuron excites a few others; all inhibition is global. The arrays must outlive the network.
class SparseNetwork {
 public:
  // The links out of neuron j are those in [starts[j], starts[j + 1]).
  SparseNetwork(Span<const std::int64_t> starts, Span<const std::int32_t> targets,
                Span<const float> pulses, Span<const double> masses);

  std::size_t size() const { return masses_.size(); }
  double mass(std::size_t neuron) const { return masses_[neuron]; }
  double share(std::size_t neuron) const { return masses_[neuron] * share_of_unit_; }

  // Calls visit(target, pulse) for each link out of `source`.
  template <typename Visit>
  void for_each_link(std::size_t source, const Visit& visit) const {
    const std::int64_t end = starts_[source + 1];
    for (std::int64_t link = starts_[source]; link < end; ++link) {
      visit(targets_[link], pulses_[link]);
    }
  }

  // Hints that the neuron may fire soon: first that its links will be looked up, then read.
  void prefetch_start(std::size_t neuron) const { fetch_early(&starts_[neuron]); }
  void prefetch_links(std::size_t neuron) const {
    const std::int64_t start = starts_[neuron];
    for (const std::int64_t link : {start, starts_[neuron + 1]}) {
      fetch_early(targets_.data() + link);
      fetch_early(pulses_.data() + link);
    }
    fetch_early(&masses_[neuron]);
  }

  void add_pulses(std::size_t source, double scale, double* entries) const {
    for_each_link(source, [&](std::int32_t to, float pulse) { entries[to] += scale * pulse; });
  }

 private:
  Span<const std::int64_t> starts_;
  Span<const std::int32_t> targets_;
  Span<const float> pulses_;
  Span<const double> masses_;
  double share_of_unit_;
};

using Network = std::variant<DenseNetwork, SparseNetwork>;

// What an assembly must weigh to stand by itself.
struct LeastMass {
  double volley = 0;  // If its neurons fired together.
  // If lighter assemblies gathered into it before any of them met one that stands.
  double gathered = std::numeric_limits<double>::infinity();
};

// Assemblies from volleys. Neurons that fire together with no path between them did so by chance,
// and are parted. Light assemblies then join others, along the strongest links first. Each assembly
// is named by its first neuron.
std::vector<std::int32_t> linked_assemblies(const SparseNetwork& network,
                                            Span<const std::int32_t> volleys,
                                            const LeastMass& least, const Runner& runner);

}  // namespace dynaclust::spiking
