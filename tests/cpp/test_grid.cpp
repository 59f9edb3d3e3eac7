#include <algorithm>
#include <random>
#include <set>

#include "check.hpp"
#include "dynaclust/grid/fit.hpp"

using namespace dynaclust;

namespace {

// Three Gaussians along the diagonal, in turn, with every fourth row in a uniform background.
std::vector<double> three_groups(std::size_t rows, int columns) {
  std::mt19937_64 random(7);
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform(-15, 55);
  std::vector<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    for (int axis = 0; axis < columns; ++axis) {
      values.push_back(row % 4 == 3 ? uniform(random) : 20.0 * (row % 4) + normal(random));
    }
  }
  return values;
}

std::size_t count_clusters(const std::vector<std::int32_t>& labels) {
  std::set<std::int32_t> distinct(labels.begin(), labels.end());
  distinct.erase(kNone);
  return distinct.size();
}

}  // namespace

TEST(the_grid_finds_groups_in_a_background_with_any_thread_count) {
  for (const std::size_t rows : {2'000, 40'000}) {
    for (int columns = 1; columns <= 3; ++columns) {
      const std::vector<double> values = three_groups(rows, columns);
      const auto labels = cluster_on_grid({values, columns}, {}, Runner());
      CHECK(count_clusters(labels) == 3);
      CHECK(labels == cluster_on_grid({values, columns}, {}, Runner(1)));
    }
  }
}

TEST(a_stray_is_noise_and_changes_next_to_nothing) {
  std::vector<double> values = three_groups(40'000, 2);
  std::vector<std::int32_t> expected = cluster_on_grid({values, 2}, {}, Runner());
  values.insert(values.end(), {1e12, 0});
  const std::vector<std::int32_t> found = cluster_on_grid({values, 2}, {}, Runner());
  // The groups are equally large, so their numbers may change places.
  std::size_t changed = 0;
  for (std::size_t row = 0; row < expected.size(); ++row) {
    changed += (found[row] == found[row % 4]) != (expected[row] == expected[row % 4]);
  }
  CHECK(found.back() == kNone);
  CHECK(changed < 200);
}

TEST(the_grid_gives_as_many_clusters_as_it_is_told) {
  const std::vector<double> values = three_groups(2'000, 2);
  for (const std::int32_t clusters : {1, 2, 3, 8}) {
    GridOptions options;
    options.clusters = clusters;
    CHECK(count_clusters(cluster_on_grid({values, 2}, options, Runner())) == std::size_t(clusters));
  }
}

TEST(odd_small_tables_are_clustered_without_fault) {
  std::mt19937_64 random(3);
  std::cauchy_distribution<double> cauchy;
  for (int trial = 0; trial < 150; ++trial) {
    const int columns = 1 + trial % 3;
    std::vector<double> values(columns * (1 + random() % 150));
    for (double& value : values)
      value = trial % 2 ? cauchy(random) : double(random() % (1 + trial % 9));
    GridOptions options;
    options.noise = false;
    const auto labels = cluster_on_grid({values, columns}, options, Runner());
    CHECK(*std::min_element(labels.begin(), labels.end()) == 0);
  }
}
