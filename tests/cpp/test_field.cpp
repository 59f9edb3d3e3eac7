#include <cmath>
#include <numeric>
#include <random>

#include "check.hpp"
#include "dynaclust/field/binning.hpp"
#include "dynaclust/field/integrator.hpp"
#include "dynaclust/field/regions.hpp"
#include "dynaclust/isa.hpp"

using namespace dynaclust;

namespace {

// Sizes on both sides of a vector and a slab.
const std::vector<std::vector<std::size_t>> kShapes = {
    {1},      {5},        {67},      {1, 33},     {33, 1},     {9, 17},
    {40, 64}, {523, 509}, {2, 3, 4}, {1, 20, 50}, {21, 9, 35}, {70, 64, 60}};

// Uniform values in a random fiftieth of the cells, and zero elsewhere.
std::vector<float> specks(const GridShape& shape) {
  std::mt19937 random(0);
  std::vector<float> values(shape.cells());
  for (float& value : values) value = random() % 50 ? 0 : static_cast<float>(random() % 100) / 50;
  values[0] = 1;
  return values;
}

std::vector<float> every_stage(const GridShape& shape, const Runner& runner) {
  const std::vector<float> input = specks(shape);
  const Kernel mixed{{{1.1, 2}, {30, -2}}, {{3, 0.01}}, -1e-6};
  Integrator field(shape, {mixed, 0.1, 1, 0.3, 5}, input, input);
  std::vector<float> results{field.step(runner)};
  results.insert(results.end(), field.state().begin(), field.state().end());
  std::vector<std::int32_t> labels(shape.cells());
  label_regions(field.state(), shape, labels, runner);
  results.insert(results.end(), labels.begin(), labels.end());
  return results;
}

}  // namespace

TEST(every_instruction_set_and_thread_count_agrees) {
  const Isa usual = active_isa();
  for (const auto& extents : kShapes) {
    const std::vector<float> expected = every_stage(GridShape(extents), Runner(1));
    for (const Isa isa : supported_isas()) {
      use_isa(isa_name(isa));
      CHECK(every_stage(GridShape(extents), Runner()) == expected);
    }
  }
  use_isa(isa_name(usual));
}

TEST(a_blur_of_any_width_keeps_the_mass_of_a_point) {
  const GridShape shape({301, 301});
  std::vector<float> point(shape.cells());
  point[point.size() / 2] = 1;
  for (const double sigma : {0.1, 1.3, 8.0, 8.1, 30.0}) {
    const std::vector<float> blurred = blur(point, shape, {sigma}, Runner());
    CHECK(std::abs(std::accumulate(blurred.begin(), blurred.end(), 0.0) - 1) < 1e-4);
  }
}

TEST(counts_add_up_exactly_over_chunks) {
  const GridFrame frame{GridShape({3, 4, 5}), {0, 0, 0}, {0.5, 1.0 / 3, 0.25}};
  std::mt19937 random(0);
  std::vector<float> points(3 * 200000);
  for (float& coordinate : points) coordinate = static_cast<float>(random() % 1001) / 1000;
  std::vector<std::int64_t> whole(frame.shape.cells()), chunked(whole);
  add_points<float>(points, {}, frame, whole, Runner());
  add_points<float>({points.data() + 30, points.size() - 30}, {}, frame, chunked, Runner(1));
  add_points<float>({points.data(), 30}, {}, frame, chunked, Runner());
  CHECK(whole == chunked);
  CHECK(std::accumulate(whole.begin(), whole.end(), std::int64_t{0}) == 200000 * kUnitCount);
}

TEST(regions_join_through_faces_and_cells_climb_to_their_peaks) {
  const GridShape shape({3, 5});
  const std::vector<float> state = {1,  -1, 2,  -5, -4,  //
                                    2,  3,  4,  -6, -2,  //
                                    -1, -3, -2, 1,  -3};
  std::vector<std::int32_t> labels(15);
  CHECK(label_regions(state, shape, labels, Runner()) == 2);
  CHECK(labels == std::vector<std::int32_t>{0, -1, 0, -1, -1, 0, 0, 0, -1, -1, -1, -1, -1, 1, -1});
  const std::vector<std::int32_t> starts = {10, 3, 7};
  CHECK(peaks_above(state, shape, starts, Runner()) == std::vector<std::int32_t>(3, 7));
}

TEST(the_field_refuses_what_it_cannot_do) {
  using Refusal = std::invalid_argument;
  const std::vector<float> input(4);
  CHECK(check::throws<Refusal>(
      [&] { Integrator(GridShape({4}), {Kernel{}, 0, 1, 2.5}, input, input); }));
  CHECK(check::throws<Refusal>([] { GridShape({1 << 16, 1 << 16}); }));
}
