#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "check.hpp"
#include "dynaclust/graph/dynamics.hpp"
#include "dynaclust/graph/field.hpp"

using namespace dynaclust;
using namespace dynaclust::graph;

namespace {

// Two cubes of points with a gap between them, and every site's nearest neighbours.
struct Cubes {
  static constexpr std::size_t kSize = 240, kColumns = 4, kWidth = 24;
  std::vector<float> points, distances;
  std::vector<double> masses = std::vector<double>(kSize, 1);
  Indices indices;

  Cubes() {
    std::mt19937 random(1);
    for (std::size_t at = 0; at < kSize * kColumns; ++at) {
      points.push_back(random() % 4096 / 4096.f + (at < kSize * kColumns / 2 ? 0 : 0.7f));
    }
    for (std::size_t site = 0; site < kSize; ++site) {
      std::vector<std::pair<float, std::int32_t>> others;
      for (std::size_t other = 0; other < kSize; ++other) {
        float squared = 0;
        for (std::size_t axis = 0; axis < kColumns; ++axis) {
          squared +=
              std::pow(points[site * kColumns + axis] - points[other * kColumns + axis], 2.f);
        }
        if (other != site) others.emplace_back(std::sqrt(squared), other);
      }
      std::sort(others.begin(), others.end());
      for (std::size_t rank = 0; rank < kWidth; ++rank) {
        distances.push_back(others[rank].first);
        indices.push_back(others[rank].second);
      }
    }
  }

  Sites sites() const { return {{indices, kSize, kWidth}, distances, masses, points}; }
};

std::vector<std::vector<double>> dense(const Synapses& synapses) {
  std::vector matrix(synapses.size(), std::vector<double>(synapses.size()));
  for (std::size_t from = 0; from < synapses.size(); ++from) {
    for (const auto& link : synapses.of(from)) matrix[from][link.target] = link.weight;
  }
  return matrix;
}

}  // namespace

TEST(graph_weights_are_symmetric_with_a_mean_total_of_one) {
  const auto weights = dense(wire(Cubes().sites(), Runner()));
  double all = 0;
  for (std::size_t i = 0; i < Cubes::kSize; ++i) {
    for (std::size_t j = 0; j < Cubes::kSize; ++j) {
      CHECK(weights[i][j] == weights[j][i]);
      all += weights[i][j];
    }
  }
  CHECK(std::abs(all - Cubes::kSize) < 0.01);
}

TEST(graph_ignition_follows_the_field_equation) {
  const Synapses synapses = wire(Cubes().sites(), Runner());
  const auto weights = dense(synapses);
  std::vector<float> input;
  for (std::size_t i = 0; i < Cubes::kSize; ++i) input.push_back(0.2f + i * 37 % 101 / 127.f);
  const std::vector<float> times = ignition_times(synapses, input, 0.3f, Runner());

  std::vector<double> u(Cubes::kSize, -1);
  for (int step = 0; step < 48; ++step) {
    const std::vector<double> before = u;
    for (std::size_t i = 0; i < u.size(); ++i) {
      double lateral = 0;
      for (std::size_t j = 0; j < u.size(); ++j) {
        lateral += (weights[i][j] / synapses.totals[i] - 0.25 / u.size()) * (before[j] > 0);
      }
      u[i] += 0.125 * (-before[i] + input[i] + 0.3 * lateral);
      if (before[i] > 0 || u[i] <= 0) continue;
      CHECK(std::abs(times[i] - 0.125 * (step + before[i] / (before[i] - u[i]))) < 1e-4);
    }
  }
  CHECK(*std::min_element(u.begin(), u.end()) > 0);
}

TEST(graph_competition_repairs_a_ragged_border) {
  Regions regions{Indices(Cubes::kSize), 2};
  const auto cube_of = [](std::size_t site) { return site >= Cubes::kSize / 2; };
  for (std::size_t site = 0; site < Cubes::kSize; ++site)
    regions.of[site] = cube_of(site) != (site % 5 == 0);
  compete(wire(Cubes().sites(), Runner()), {Indices(Cubes::kSize), 1}, regions, Runner());
  std::size_t wrong = 0;
  for (std::size_t site = 0; site < Cubes::kSize; ++site)
    wrong += regions.of[site] != cube_of(site);
  CHECK(wrong <= 3);
}

TEST(graph_field_finds_two_cubes_on_any_number_of_threads) {
  const Cubes cubes;
  const Settings settings;
  const Field one = evolve(cubes.sites(), settings, Runner(1));
  const Field many = evolve(cubes.sites(), settings, Runner());
  CHECK(one.resolutions[1] <= 1 && one.resolutions[2] > 1);
  CHECK(one.joins.size() + 1 == one.confidence.size());
  CHECK(one.basins == many.basins && one.ranking == many.ranking);
}
