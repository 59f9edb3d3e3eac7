#include <cmath>
#include <set>

#include "check.hpp"
#include "dynaclust/spiking/simulate.hpp"

using namespace dynaclust;
using namespace dynaclust::spiking;

namespace {

// Two cliques of 20, and one weak link between them.
struct Barbell {
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> targets;
  std::vector<float> pulses;
  std::vector<double> masses = std::vector<double>(40, 1);

  Barbell() {
    for (int i = 0; i < 40; ++i) {
      for (int j = 0; j < 40; ++j) {
        const bool together = i / 20 == j / 20;
        if (i == j || !(together || (i + j == 39 && std::abs(i - j) == 1))) continue;
        targets.push_back(j);
        pulses.push_back(together ? 0.3f : 0.01f);
      }
      starts.push_back(targets.size());
    }
  }

  SparseNetwork network() const { return {starts, targets, pulses, masses}; }
};

bool in_two_halves(const std::vector<std::int32_t>& groups) {
  const auto middle = groups.begin() + groups.size() / 2;
  return std::set(groups.begin(), middle).size() == 1 &&
         std::set(middle, groups.end()).size() == 1 && groups.front() != groups.back();
}

}  // namespace

TEST(a_lone_neuron_fires_with_its_natural_period) {
  const std::vector<float> distances{0};
  const std::vector<double> masses{1}, potentials{0};
  const Run run = simulate(DenseNetwork(distances, masses, {}, Runner()), {}, potentials, Runner());
  CHECK(run.period == 1);
  CHECK(std::abs(run.raster.times[0] - 10 * std::log(2)) < 1e-12);
  CHECK(std::abs(run.raster.times[1] - run.raster.times[0] - 10 * std::log(2) - 6.77) < 1e-12);
}

TEST(dense_and_sparse_ensembles_part_two_groups) {
  const Barbell barbell;
  std::vector<float> distances(40 * 40);
  for (int k = 0; k < 40 * 40; ++k) distances[k] = k / 40 / 20 != k % 40 / 20;
  const Network dense = DenseNetwork(distances, barbell.masses, {0.5, 1, 40, true}, Runner());
  const Network sparse = barbell.network();
  const std::vector<Trial> trials{{&dense, {4}, 1}, {&sparse, {4}, 2, {5}}, {&sparse, {4}, 3, {5}}};
  for (const Run& run : run_ensemble(trials, Runner())) CHECK(in_two_halves(run.volleys));
}

TEST(the_continuous_neuron_fires_once_a_cycle) {
  const Barbell barbell;
  const Dynamics dynamics{1, true, 3, Neuron::kContinuous};
  const Run run = simulate(barbell.network(), dynamics, random_potentials(40, 0), Runner());
  CHECK(run.raster.neurons.size() == 40u * run.cycles);
}

TEST(unlinked_neurons_part_and_light_assemblies_are_absorbed) {
  const Barbell barbell;
  std::vector<std::int32_t> volleys(40, 0);
  volleys[19] = volleys[3] = 1;
  CHECK(in_two_halves(linked_assemblies(barbell.network(), volleys, {5}, Runner())));
}
