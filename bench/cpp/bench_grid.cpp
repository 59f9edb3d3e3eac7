// Times the automatic method, from rows to labels, at each instruction set and thread count.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>

#include "dynaclust/grid/fit.hpp"
#include "dynaclust/isa.hpp"

using namespace dynaclust;

namespace {

// Unit Gaussians on a lattice ten apart, with a tenth of the rows in a uniform background.
std::vector<double> survey(std::size_t rows, int columns) {
  const int across = columns == 2 ? 6 : 3;
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform(-8, 10 * across - 2);
  std::vector<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    for (int axis = 0; axis < columns; ++axis) {
      values.push_back(row % 10 == 0 ? uniform(random)
                                     : 10.0 * (random() % across) + normal(random));
    }
  }
  return values;
}

}  // namespace

int main() {
  std::printf(
      "| Rows x columns | Instruction set | Threads | ms | Clusters |\n|---|---|--:|--:|--:|\n");
  for (const auto& [rows, columns] : {std::pair{10'000, 2}, {1'000'000, 2}, {1'000'000, 3}}) {
    const std::vector<double> values = survey(rows, columns);
    for (const Isa isa : supported_isas()) {
      use_isa(isa_name(isa));
      for (int threads = 1; threads <= available_threads(); threads *= 2) {
        std::chrono::duration<double, std::milli> best{1e9};
        std::vector<std::int32_t> labels;
        for (int repeat = 0; repeat < 3; ++repeat) {
          const auto started = std::chrono::steady_clock::now();
          labels = cluster_on_grid({values, columns}, {}, Runner(threads));
          best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - started);
        }
        std::printf("| %d x %d | %s | %d | %.1f | %d |\n", rows, columns, isa_name(isa), threads,
                    best.count(), 1 + *std::max_element(labels.begin(), labels.end()));
      }
    }
  }
}
