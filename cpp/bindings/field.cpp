#include "bindings.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/field/binning.hpp"
#include "dynaclust/field/integrator.hpp"
#include "dynaclust/field/regions.hpp"

namespace dynaclust::bindings {
namespace {

GridShape shape_of(const py::array& grid) {
  return GridShape({grid.shape(), grid.shape() + grid.ndim()});
}

template <typename T>
py::array to_grid(std::vector<T> values, const GridShape& shape) {
  return to_array(std::move(values)).reshape(shape.extents());
}

template <typename T>
std::vector<T> copy_of(Span<const T> values) {
  return {values.begin(), values.end()};
}

py::array bin_points(const Array<double>& points, const Array<double>& weights,
                     const std::vector<std::size_t>& extents, const std::vector<double>& origin,
                     double cell, const Runner& runner) {
  GridFrame frame{GridShape(extents), {}, {cell, cell, cell}};
  require(origin.size() == extents.size(), "the origin needs a coordinate for each axis");
  std::copy(origin.begin(), origin.end(), frame.origin.begin());
  std::vector<float> totals(frame.shape.cells());
  without_gil([&] {
    std::vector<std::int64_t> counts(totals.size());
    add_points(view(points), view(weights), frame, counts, runner);
    std::transform(counts.begin(), counts.end(), totals.begin(),
                   [](std::int64_t count) { return static_cast<float>(count) / kUnitCount; });
  });
  return to_grid(std::move(totals), frame.shape);
}

py::tuple regions_of(const Array<float>& state, const Runner& runner) {
  const GridShape shape = shape_of(state);
  py::array_t<std::int32_t> labels(shape.extents());
  const Span<std::int32_t> cells(labels.mutable_data(), shape.cells());
  const auto count = without_gil([&] { return label_regions(view(state), shape, cells, runner); });
  return py::make_tuple(labels, count);
}

}  // namespace

void bind_field(py::module_& parent) {
  using namespace py::literals;
  py::module_ module = parent.def_submodule("field");

  py::class_<Gaussian>(module, "Gaussian")
      .def(py::init<double, double, double>(), "sigma"_a, "mass"_a = 1.0, "reach"_a = 4.0);
  py::class_<Ball>(module, "Ball").def(py::init<double, double>(), "radius"_a, "weight"_a);
  py::class_<Kernel>(module, "Kernel")
      .def(py::init<std::vector<Gaussian>, std::vector<Ball>, double>(),
           "gaussians"_a = py::tuple(), "balls"_a = py::tuple(), "constant"_a = 0.0);
  py::class_<Dynamics>(module, "Dynamics")
      .def(py::init<Kernel, double, double, double, double>(), "kernel"_a, "h"_a, "tau"_a,
           "time_step"_a, "steepness"_a = 0.0);

  py::class_<Integrator>(module, "Integrator")
      .def(py::init(
               [](const Dynamics& dynamics, const Array<float>& input, const Array<float>& state) {
                 return std::make_unique<Integrator>(shape_of(input), dynamics,
                                                     copy_of(view(input)), copy_of(view(state)));
               }),
           "dynamics"_a, "input"_a, "initial_state"_a)
      .def(
          "step",
          [](Integrator& self, const Runner& runner) {
            return without_gil([&] { return self.step(runner); });
          },
          "runner"_a)
      .def("state",
           [](const Integrator& self) { return to_grid(copy_of(self.state()), self.shape()); });

  module.def("bin_points", &bin_points, "points"_a, "weights"_a, "shape"_a, "origin"_a, "cell"_a,
             "runner"_a);
  module.def("label_regions", &regions_of, "state"_a, "runner"_a);
  module.def(
      "peaks_above",
      [](const Array<float>& state, const Array<std::int32_t>& starts, const Runner& runner) {
        const GridShape shape = shape_of(state);
        return to_array(
            without_gil([&] { return peaks_above(view(state), shape, view(starts), runner); }));
      },
      "state"_a, "starts"_a, "runner"_a);

  module.def(
      "convolve",
      [](const Array<float>& grid, const Kernel& kernel, const Runner& runner) {
        const GridShape shape = shape_of(grid);
        return to_grid(without_gil([&] { return convolve(view(grid), shape, kernel, runner); }),
                       shape);
      },
      "grid"_a, "kernel"_a, "runner"_a);
}

}  // namespace dynaclust::bindings
