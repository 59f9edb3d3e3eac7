#include <cmath>

#include "cycles.hpp"
#include "dynaclust/errors.hpp"

namespace dynaclust::spiking {
namespace {

std::size_t size_of(const Network& network) {
  return std::visit([](const auto& links) { return links.size(); }, network);
}

}  // namespace

std::vector<double> random_potentials(std::size_t size, std::uint64_t seed) {
  std::vector<double> potentials(size);
  const std::uint64_t stream = scramble(seed);
  for (std::size_t i = 0; i < size; ++i) potentials[i] = (scramble(stream + i) >> 11) * 0x1p-53;
  return potentials;
}

Run simulate(const Network& network, const Dynamics& dynamics, Span<const double> potentials,
             const Runner& runner) {
  require(potentials.size() == size_of(network), "there must be a potential for each neuron");
  require(std::all_of(potentials.begin(), potentials.end(),
                      [](double potential) { return std::isfinite(potential); }),
          "the potentials must be finite");
  require(dynamics.inhibition >= 0 && std::isfinite(dynamics.inhibition),
          "the global inhibition must be finite and not negative, not ", dynamics.inhibition);
  require(dynamics.max_cycles >= 1, "max_cycles must be at least 1, not ", dynamics.max_cycles);
  const auto run = dynamics.neuron == Neuron::kContinuous ? run_steps : run_events;
  return run(network, dynamics, potentials, runner);
}

std::vector<Run> run_ensemble(Span<const Trial> trials, const Runner& runner) {
  std::vector<Run> runs(trials.size());
  runner.parallel_for(trials.size(), [&](std::size_t index) {
    const Trial& trial = trials[index];
    Run& run = runs[index];
    const std::vector<double> potentials = random_potentials(size_of(*trial.network), trial.seed);
    run = simulate(*trial.network, trial.dynamics, potentials, runner);
    if (const auto* sparse = std::get_if<SparseNetwork>(trial.network)) {
      run.volleys = linked_assemblies(*sparse, run.volleys, trial.least, runner);
    }
  });
  return runs;
}

}  // namespace dynaclust::spiking
