// Clusters two Gaussian blobs with the installed core, and fails unless it finds them.
#include <algorithm>
#include <cstdlib>
#include <dynaclust/grid/fit.hpp>
#include <iostream>
#include <random>
#include <vector>

int main() {
  std::mt19937 random(0);
  std::normal_distribution<double> spread;
  std::vector<double> values;  // x, y, x, y, ...
  for (int row = 0; row < 5000; ++row) {
    values.push_back(spread(random) + (row < 3000 ? 0 : 10));
    values.push_back(spread(random));
  }

  const dynaclust::Rows<double> rows{values, 2};
  const auto labels = dynaclust::cluster_on_grid(rows, {}, dynaclust::Runner());

  const auto border = labels.begin() + 3000;
  const auto left = std::count(labels.begin(), border, labels.front());
  const auto right = std::count(border, labels.end(), labels.back());
  std::cout << "cluster " << labels.front() << " holds " << left << " of the left 3000 rows\n"
            << "cluster " << labels.back() << " holds " << right << " of the right 2000 rows\n";
  return labels.front() != labels.back() && left + right > 4900 ? EXIT_SUCCESS : EXIT_FAILURE;
}
