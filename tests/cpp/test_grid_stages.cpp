// Each stage of the grid against a slow, literal version.
#include <random>
#include <set>

#include "base/sorting.hpp"
#include "check.hpp"
#include "dynaclust/isa.hpp"
#include "dynaclust/union_find.hpp"
#include "grid/stages.hpp"
#include "grid/watershed.hpp"

using namespace dynaclust;

namespace {

// Groups of unlike widths in a background, with some copies and two strays.
std::vector<double> scene(int columns, std::size_t rows = 500) {
  std::mt19937_64 random(columns);
  std::normal_distribution<double> normal;
  std::vector<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    const double width = row % 4 ? 0.3 * (row % 4) : 6;
    for (int axis = 0; axis < columns; ++axis)
      values.push_back(4.0 * (row % 4) + width * normal(random));
  }
  const std::vector<double> copies(values.begin(), values.begin() + 20 * columns);
  values.insert(values.end(), copies.begin(), copies.end());
  values[0] = 1e9, values[columns] = -1e300;
  return values;
}

Proposed proposed_for(const std::vector<double>& values, int columns) {
  const Runner runner;
  return read_and_propose(
      [&](Survey& survey) { survey.add(Rows<double>{values, columns}, runner); }, 0, runner);
}

template <typename Check>
void on_each_grid(const Check& check) {
  for (int columns = 1; columns <= 3; ++columns) {
    const Proposed proposed = proposed_for(scene(columns), columns);
    for (std::size_t number = 0; number < proposed.space.grids.size(); ++number) {
      check(proposed, proposed.space.grids[number], static_cast<int>(number));
    }
  }
}

double kernel(const Proposed& proposed, int scale, const Neuron& a, const Neuron& b) {
  const double radius = constants::kRadius / proposed.space.cells_per_unit(scale / 2);
  return square(
      std::max(1 - (1 + scale % 2) * squared_distance(a.centre, b.centre) / square(radius), 0.0));
}

bool near(double a, double b, double share) {
  return std::abs(a - b) <= share * std::abs(b) + 1e-4;
}

}  // namespace

TEST(a_row_is_located_in_the_cell_that_holds_it) {
  for (int columns = 1; columns <= 3; ++columns) {
    const std::vector<double> values = scene(columns);
    const Sites sites = proposed_for(values, columns).sites;
    CellTree tree(sites.root, columns);
    for (std::size_t site = 0; site < sites.all.size(); site += 7) {
      tree.grow_to(sites.all[site].point, int(site % 40) - 5);
    }
    for (std::int32_t node = 0; node < tree.size(); ++node) tree.slot(node) = node;
    tree.index();
    const Rows<double> rows{values, columns};
    CellTree::Batch batch;
    for (std::size_t first = 0; first < rows.size(); first += batch.size) {
      tree.locate(sites.frame, rows, first, rows.size(), batch);
      for (std::size_t row = 0; row < batch.size; ++row) {
        const CellTree::Node& leaf = tree[batch.slots[row]];
        const Point point = sites.frame.place(&values[(first + row) * columns]);
        const Point centre = tree.centre_of(leaf, batch.cells[row]);
        CHECK(leaf.first_child == 0 && batch.cells[row] >= 0);
        for (int axis = 0; axis < columns; ++axis) {
          CHECK(std::abs(point[axis] - centre[axis]) * leaf.cells_per_unit <= 0.5001);
        }
      }
    }
  }
}

TEST(each_neuron_is_the_sites_of_one_cell) {
  on_each_grid([](const Proposed& proposed, const Grid& grid, int number) {
    const Sites& sites = proposed.sites;
    std::set<Point> cells;
    for (const Neuron& neuron : grid.neurons) {
      std::set<Point> own;
      for (std::int32_t site = neuron.begin; site < neuron.end; ++site) {
        Point cell{};
        for (int axis = 0; axis < sites.frame.dimensions; ++axis) {
          // Cells of the unit cube's size and less are aligned with it.
          const double from = sites.root.depth + number < 0 ? sites.root.low[axis] : 0;
          cell[axis] = std::floor((sites.all[site].point[axis] - from) *
                                  proposed.space.cells_per_unit(number));
        }
        own.insert(cell);
      }
      CHECK(own.size() == 1 && cells.insert(*own.begin()).second);
    }
  });
}

TEST(links_go_to_the_neurons_within_reach_with_every_instruction_set) {
  const Isa usual = active_isa();
  for (const Isa isa : supported_isas()) {
    use_isa(isa_name(isa));
    on_each_grid([](const Proposed& proposed, const Grid& grid, int number) {
      for (std::int32_t index = 0; index < grid.size(); ++index) {
        const Links links = grid.links[index];
        for (int band = 0; band < kBands; ++band) {
          const std::multiset<std::int32_t> linked(links.to, links.to + links.count[band]);
          for (std::int32_t other = 0; other < grid.size(); ++other) {
            const double weight =
                kernel(proposed, 2 * number + band, grid.neurons[index], grid.neurons[other]);
            // At the very rim, rounding decides.
            if (other == index || (weight > 0 && weight < 1e-3)) continue;
            CHECK(linked.count(other) == (weight > 0));
          }
        }
      }
    });
  }
  use_isa(isa_name(usual));
}

TEST(the_input_is_the_kernel_summed_over_all_neurons) {
  on_each_grid([](const Proposed& proposed, const Grid& grid, int number) {
    for (const Neuron& neuron : grid.neurons) {
      for (int band = 0; band < kBands; ++band) {
        double sum = 0;
        for (const Neuron& other : grid.neurons)
          sum += other.mass * kernel(proposed, 2 * number + band, neuron, other);
        // Lengths are kept to eight bits, which tells where a heavy neighbour lies at the rim.
        CHECK(near(neuron.input[band], sum, 0.1) || grid.neurons.size() < 8);
      }
    }
  });
}

TEST(the_inhibited_state_takes_euler_steps_of_the_field) {
  on_each_grid([](const Proposed&, const Grid& grid, int) {
    const std::size_t size = grid.neurons.size();
    std::vector<std::vector<double>> w(size, std::vector<double>(size));
    std::vector<double> u;
    for (std::size_t i = 0; i < size; ++i) {
      grid.around(i, [&](std::int32_t j, int length) { w[i][j] = kKernel.weight[0][length]; });
      w[i][i] = 1;
      for (std::size_t j = 0; j < size; ++j) {
        w[i][j] *= -constants::kInhibition * grid.neurons[j].mass / grid.neurons[i].input[0];
      }
      u.push_back(grid.neurons[i].input[1]);
    }
    for (int step = 0; step < constants::kFieldSteps; ++step) {
      const std::vector<double> before = u;
      for (std::size_t i = 0; i < size; ++i) {
        double change = grid.neurons[i].input[1] - before[i];
        for (std::size_t j = 0; j < size; ++j) change += w[i][j] * std::max(before[j], 0.0);
        u[i] += change / (1 + constants::kInhibition);
      }
    }
    const std::vector<float> state = field_state(grid, 1, true);
    const double gain = std::sqrt(1 + constants::kInhibition) / constants::kFieldSteps;
    for (std::size_t i = 0; i < size; ++i)
      CHECK(std::abs(state[i] - gain * u[i]) < 1e-4 * grid.neurons[i].input[0]);
  });
}

TEST(a_node_has_the_mass_of_its_neurons_and_the_flow_of_the_links_that_leave_them) {
  on_each_grid([](const Proposed&, const Grid& grid, int) {
    const Watershed shed = watershed(grid, 0, field_state(grid, 0, true));
    for (const Watershed::Node& node : shed.nodes) {
      const auto first = shed.neurons.begin() + node.begin;
      const std::set<std::int32_t> inside(first, first + node.size);
      double mass = 0, flow = 0;
      for (const std::int32_t index : inside) {
        mass += grid.neurons[index].mass;
        grid.around(index, [&](std::int32_t other, int length) {
          if (inside.count(other)) return;
          flow += kKernel.weight[0][length] * grid.neurons[index].mass * grid.neurons[other].mass;
        });
      }
      CHECK(inside.count(node.peak) && near(node.mass, mass, 1e-4) &&
            near(node.outer.flow, flow, 1e-2));
      CHECK(node.prominence >= node.inner_prominence || node.parent == kNone);
    }
  });
}

TEST(even_cells_lend_the_density_that_their_rows_would_give) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> speck(0.5, 2e-4);
  std::vector<double> values;
  for (int value = 0; value < 800'000; ++value)
    values.push_back(value < 400 ? speck(random) : uniform(random));
  const Proposed proposed = proposed_for(values, 2);
  const double expected =
      400'000 / square(proposed.sites.frame.scale) * proposed.space.kernel_volume();
  double ratio = 0, count = 0;
  for (std::size_t number = 0; number < proposed.space.grids.size(); ++number) {
    for (const Neuron& neuron : proposed.space.grids[number].neurons) {
      if (squared_distance(neuron.centre, {0.5, 0.5, 0}) > 0.1) continue;  // Near the edge.
      if (neuron.borrowed < 0.3 * neuron.input[0] || neuron.input[0] < 20) continue;
      ratio += neuron.input[0] * square(proposed.space.cells_per_unit(int(number))) / expected,
          ++count;
    }
  }
  CHECK(count > 20 && near(ratio / count, 1, 0.15));
}

TEST(seams_connect_all_clusters_and_only_likely_ones_close) {
  for (int columns = 1; columns <= 3; ++columns) {
    const Runner runner;
    const Networks networks({});
    Proposed proposed = proposed_for(scene(columns), columns);
    const Settled settled(proposed, choose(proposed, networks, {}, runner), networks, runner);
    UnionFind joined(settled.clusters.size());
    for (const Seam& seam : settled.seams) joined.join(seam.sides[0], seam.sides[1]);
    CHECK(settled.clusters.size() > 1 && joined.find(settled.clusters.size() - 1) == 0);
  }
  // A crumb is likely to belong to each of two clusters, and goes with the likelier alone.
  std::vector<Cluster> clusters(4);
  for (int at = 0; at < 4; ++at) clusters[at].kept = at ? 100 + at : 5;
  std::vector<Seam> seams{
      {{0, 1}, {}, 0, 0, 0, 0.5f}, {{0, 2}, {}, 0, 0, 0, 1}, {{2, 3}, {}, 0, 0, 0, -1}};
  CHECK(close_seams(clusters, seams) == std::vector<std::int32_t>({0, 1, 0, 2}));
  CHECK(clusters.size() == 3 && clusters[0].kept == 107 && seams.size() == 2);
}

TEST(sorting_by_digits_is_a_stable_sort) {
  std::mt19937 random(0);
  std::normal_distribution<float> normal;
  for (const int size : {0, 1, 7, 100, 5000}) {
    std::vector<std::pair<float, int>> items;
    for (int at = 0; at < size; ++at)
      items.push_back({std::floor(normal(random) * 300) + 0.5f, at});
    auto expected = items;
    std::sort(expected.begin(), expected.end());
    sort_by(items, [](const auto& item) { return key_of(item.first); });
    CHECK(items == expected);
  }
}

TEST(a_network_is_its_plain_sums_with_every_instruction_set) {
  constexpr std::size_t kWidths[]{5, 9, 6, 2}, kExamples = 70;
  std::mt19937 random(0);
  std::normal_distribution<float> normal;
  std::vector<float> numbers(std::begin(kWidths), std::end(kWidths)), inputs(5 * kExamples);
  numbers.insert(numbers.end(), 5, -1);
  numbers.insert(numbers.end(), 5, 1.5);
  for (int weight = 0; weight < 6 * 9 + 10 * 6 + 7 * 2; ++weight) numbers.push_back(normal(random));
  for (float& input : inputs) input = normal(random);
  Span<const float> unread = numbers;
  const Network network(unread);
  CHECK(unread.empty());

  const Isa usual = active_isa();
  for (const Isa isa : supported_isas()) {
    use_isa(isa_name(isa));
    const auto describe = [&](std::size_t example, float* to) {
      std::copy_n(&inputs[5 * example], 5, to);
    };
    std::size_t heard = 0;
    network.run(0, kExamples, 5, describe, [&](std::size_t example, const float* outputs) {
      std::vector<float> values(5);
      for (int at = 0; at < 5; ++at) values[at] = std::clamp(inputs[5 * example + at], -1.0f, 1.5f);
      const float* weight = &numbers[14];
      for (int layer = 1; layer <= 3; ++layer) {
        std::vector<float> sums(kWidths[layer]);
        for (float& sum : sums) {
          sum = *weight++;
          for (const float value : values) sum += *weight++ * value;
          if (layer < 3) sum = std::max(sum, 0.0f);
        }
        values = sums;
      }
      CHECK(values[0] == outputs[0] && values[1] == outputs[1]);
      ++heard;
    });
    CHECK(heard == kExamples);
  }
  use_isa(isa_name(usual));
}

TEST(the_plain_logarithm_and_power_are_near_the_true_ones) {
  for (double value = 1e-30; value < 1e30; value *= 1.37) {
    CHECK(std::abs(lg(value) - std::log2(value)) < 3e-4);
    CHECK(std::abs(two_to(std::log2(value)) / value - 1) < 3e-4);
  }
}
