// Times one cycle of the dense and the sparse network, and an ensemble on each thread count.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>

#include "dynaclust/graph/neighbour_graph.hpp"
#include "dynaclust/isa.hpp"
#include "dynaclust/spiking/simulate.hpp"

using namespace dynaclust;
using namespace dynaclust::spiking;

namespace {

// `work` returns the cycles that it ran.
void report(const std::string& name, std::size_t neurons, const std::function<int()>& work) {
  double fastest = INFINITY;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto began = std::chrono::steady_clock::now();
    const int cycles = work();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    fastest = std::min(fastest, took.count() / cycles);
  }
  std::printf("%-48s %9.2f ms a cycle %8.0f ns a spike\n", name.c_str(), 1e3 * fastest,
              1e9 * fastest / neurons);
}

void time_cycles(const std::string& name, const Network& network, std::size_t neurons,
                 double inhibition, int cycles) {
  const std::vector<double> potentials = random_potentials(neurons, 1);
  const Dynamics dynamics{inhibition, true, cycles};
  report(name, neurons, [&] { return simulate(network, dynamics, potentials, Runner(1)).cycles; });
}

// Five groups along a line.
void time_dense(std::size_t n) {
  std::vector<double> places = random_potentials(n, 0);
  for (std::size_t i = 0; i < n; ++i) places[i] += 3.0 * (i % 5);
  std::vector<float> distances(n * n);
  for (std::size_t i = 0; i < n * n; ++i) distances[i] = std::abs(places[i / n] - places[i % n]);
  const std::vector<double> masses(n, 1);
  const Network network = DenseNetwork(distances, masses, {1.5, 1, 50, true, 0.5}, Runner());
  const std::string name = "dense, " + std::to_string(n) + " neurons, ";
  for (const Isa isa : supported_isas()) {
    use_isa(isa_name(isa));
    time_cycles(name + isa_name(isa), network, n, 60, 5);
  }
  const std::vector<Trial> trials(16, Trial{&network, {60, true, 5}});
  for (int threads = 1; threads <= available_threads(); threads *= 2) {
    report(name + "ensemble, threads: " + std::to_string(threads), n, [&] {
      int cycles = 0;
      for (const Run& run : run_ensemble(trials, Runner(threads))) cycles += run.cycles;
      return cycles;
    });
  }
}

// The 15 nearest neighbours of points that lie at random in the cells of a square grid. Neuron i
// has cell i * stride, modulo their number, so a large stride scatters neighbours through memory.
std::vector<std::int32_t> nearest_on_grid(std::int64_t side, std::int64_t stride) {
  const std::int64_t n = side * side;
  const std::vector<double> x = random_potentials(n, 2), y = random_potentials(n, 3);
  std::vector<std::int32_t> neuron_in(n), lists;
  for (std::int64_t i = 0; i < n; ++i) neuron_in[i * stride % n] = static_cast<std::int32_t>(i);
  std::vector<std::pair<double, std::int32_t>> around;
  for (std::int64_t i = 0; i < n; ++i) {
    const std::int64_t cell = i * stride % n;
    around.clear();
    for (int down = -2; down <= 2; ++down) {
      for (int across = -2; across <= 2; ++across) {
        const std::int64_t other = (cell + down * side + across + n) % n;
        const double dx = across + x[other] - x[cell], dy = down + y[other] - y[cell];
        if (other != cell) around.emplace_back(dx * dx + dy * dy, neuron_in[other]);
      }
    }
    std::sort(around.begin(), around.end());
    for (std::size_t k = 0; k < 15; ++k) lists.push_back(around[k].second);
  }
  return lists;
}

void time_sparse(std::size_t side, std::int64_t stride) {
  const std::size_t n = side * side;
  const std::vector<std::int32_t> lists = nearest_on_grid(side, stride);
  const NeighbourGraph graph = link_neighbours({lists, n, 15}, 15, Runner());
  std::vector<float> inputs(n), pulses = graph.overlaps;
  for (std::size_t k = 0; k < pulses.size(); ++k) inputs[graph.targets[k]] += pulses[k];
  for (std::size_t k = 0; k < pulses.size(); ++k) pulses[k] *= 4 / inputs[graph.targets[k]];
  const std::vector<std::int64_t> starts(graph.offsets.begin(), graph.offsets.end());
  const std::vector<double> masses(n, 1);
  const Network network = SparseNetwork(starts, graph.targets, pulses, masses);
  const std::string name =
      "sparse, " + std::to_string(n) + (stride == 1 ? " in order, " : " scattered, ");
  time_cycles(name + "first cycle", network, n, 4, 1);
  time_cycles(name + "three cycles", network, n, 4, 3);
}

}  // namespace

int main() {
  for (const std::size_t n : {200, 2000}) time_dense(n);
  time_sparse(100, 1);
  time_sparse(1000, 1);
  time_sparse(1000, 618'037);
}
