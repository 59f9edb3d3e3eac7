#include "bindings.hpp"
#include "dynaclust/field/ignition.hpp"

namespace dynaclust::bindings {
namespace {

GridShape shape_of(const py::array& grid) {
  return GridShape({grid.shape(), grid.shape() + grid.ndim()});
}

template <typename T>
py::array to_grid(std::vector<T> values, const GridShape& shape) {
  return to_array(std::move(values)).reshape(shape.extents());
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

  module.def(
      "convolve",
      [](const Array<float>& grid, const Kernel& kernel, const Runner& runner) {
        const GridShape shape = shape_of(grid);
        return to_grid(without_gil([&] { return convolve(view(grid), shape, kernel, runner); }),
                       shape);
      },
      "grid"_a, "kernel"_a, "runner"_a);

  module.def(
      "ignition_times",
      [](const Array<float>& input, const Dynamics& dynamics, float initial_state, int steps,
         const Runner& runner) {
        const GridShape shape = shape_of(input);
        return to_grid(without_gil([&] {
                         return ignition_times(view(input), shape, dynamics, initial_state, steps,
                                               runner);
                       }),
                       shape);
      },
      "input"_a, "dynamics"_a, "initial_state"_a, "steps"_a, "runner"_a);
}

}  // namespace dynaclust::bindings
