// Each stage of the grid against a slow, literal version.
#include <random>
#include <set>

#include "check.hpp"
#include "dynaclust/isa.hpp"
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
      w[i][i] = 1;
      for (auto link = grid.first_link[i]; link < grid.first_link[i + 1]; ++link) {
        w[i][grid.linked[link]] = kKernel.weight[0][grid.length[link]];
      }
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
      const std::set<std::int32_t> inside(
          shed.neurons.begin() + shed.first_neuron[node.first_basin],
          shed.neurons.begin() + shed.first_neuron[node.last_basin]);
      double mass = 0, flow = 0;
      for (const std::int32_t index : inside) {
        mass += grid.neurons[index].mass;
        for (auto link = grid.first_link[index]; link < grid.first_link[index + 1]; ++link) {
          if (inside.count(grid.linked[link])) continue;
          flow += kKernel.weight[0][grid.length[link]] * grid.neurons[index].mass *
                  grid.neurons[grid.linked[link]].mass;
        }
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
