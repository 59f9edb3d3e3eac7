#include <memory>

#include "bindings.hpp"

namespace dynaclust::bindings {

void bind_runtime(py::module_& module) {
  py::class_<Runner>(module, "Runner")
      .def(py::init([](int threads, py::object tick) {
             return std::make_unique<Runner>(threads, [tick = std::move(tick)] {
               py::gil_scoped_acquire held;
               if (PyErr_CheckSignals() != 0) throw py::error_already_set();
               if (!tick.is_none()) tick();
             });
           }),
           py::arg("threads") = 0, py::arg("tick") = py::none())
      .def_property_readonly("threads", &Runner::threads);
  module.attr("compiler") = __VERSION__;
  module.attr("openmp") = built_with_openmp();
}

}  // namespace dynaclust::bindings
