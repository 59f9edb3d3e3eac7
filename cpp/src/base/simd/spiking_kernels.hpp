// The inner loops of the dense spiking network.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dynaclust::simd {

// One neuron's pulses: (a - distance) times the receiver's excitation if that is positive, and
// times its inhibition otherwise.
struct PulseRow {
  const float* distances;
  const float* excitation;
  const float* inhibition;
  bool uniform;  // Every excitation and inhibition equals the first.
  std::size_t size;
  float a;
  double strength;
};

// Neurons are taken in blocks, so that dead ones can be skipped and the least key quickly found.
constexpr std::size_t kBlock = 64;

struct KeyBlocks {
  double* keys;
  const float* bars;          // Added to the keys when they are compared; null if all are 0.
  const std::uint8_t* awake;  // How many in each block.
  double* lowest;             // The least key + bar of each block.
};

struct SpikingKernels {
  // Adds strength times each pulse to its entry.
  void (*add_pulses)(const PulseRow& row, double* entries);
  // The same for the blocks with a neuron awake, whose least keys it renews. Returns the least.
  double (*deliver)(const PulseRow& row, const KeyBlocks& blocks);
};

}  // namespace dynaclust::simd
