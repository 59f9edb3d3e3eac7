// The inner loops of the dense spiking network.
#pragma once

#include <cstddef>

namespace dynaclust::simd {

// One neuron's pulses: (a - distance) times the receiver's excitation if that is positive, and
// times its inhibition otherwise.
struct PulseRow {
  const float* distances;
  const float* excitation;
  const float* inhibition;
  std::size_t size;
  float a;
  double strength;
};

struct SpikingKernels {
  // Adds strength times each pulse to its entry, and returns the least entry + bar.
  double (*add_pulses)(const PulseRow& row, double* entries, const float* bars);
  // The first index from `begin` on that holds `value`, or `size`.
  std::size_t (*find)(const double* entries, std::size_t begin, std::size_t size, double value);
};

}  // namespace dynaclust::simd
