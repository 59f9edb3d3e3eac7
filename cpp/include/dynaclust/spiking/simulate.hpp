// Runs a network of spiking neurons until its firing repeats.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/spiking/network.hpp"

namespace dynaclust::spiking {

enum class Neuron {
  kIntegrateAndFire,  // A leaky integrator with a dead time, simulated exactly, event by event.
  kContinuous,        // The two-variable neuron, in Euler steps.
};

struct Dynamics {
  // Equation 3's global inhibition: the fall in every potential once every neuron has fired.
  double inhibition = 0;
  bool one_spike = true;  // A neuron's spike counts only if all others have fired since its last.
  int max_cycles = 100;
  Neuron neuron = Neuron::kIntegrateAndFire;
  double step = 0.01;  // Of the continuous neuron.
  bool record = true;  // Whether to keep the raster.
};

// Spikes in the order of firing. A volley is a run of spikes that belong together: an avalanche.
struct Raster {
  std::vector<std::int32_t> neurons;
  std::vector<std::int32_t> volleys;
  std::vector<double> times;
};

struct Run {
  // Which volley held each neuron's latest spike in the last cycle; -1 if it was silent.
  std::vector<std::int32_t> volleys;
  Raster raster;
  int cycles = 0;
  // The cycles after which the firing repeats; 0 if the run was cut short.
  int period = 0;
  // If not, the neurons bunch in time without sharing volleys, and only the raster shows how.
  bool sharp = true;
};

// Uniform between reset and threshold, and the same on every platform.
std::vector<double> random_potentials(std::size_t size, std::uint64_t seed);

Run simulate(const Network& network, const Dynamics& dynamics, Span<const double> potentials,
             const Runner& runner);

struct Trial {
  const Network* network;
  Dynamics dynamics;
  std::uint64_t seed = 0;
  LeastMass least = {};  // See linked_assemblies.
};

// Runs the trials across threads from random potentials. In sparse networks the volleys are then
// replaced by linked_assemblies.
std::vector<Run> run_ensemble(Span<const Trial> trials, const Runner& runner);

}  // namespace dynaclust::spiking
