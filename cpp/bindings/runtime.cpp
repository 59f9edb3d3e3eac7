#include <memory>

#include "bindings.hpp"
#include "dynaclust/isa.hpp"

namespace dynaclust::bindings {

void bind_runtime(py::module_& module) {
  py::class_<Runner>(module, "Runner")
      .def(py::init([](int threads, py::object tick) {
             return std::make_unique<Runner>(threads, [tick = std::move(tick)] {
               with_gil([&] {
                 if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                 if (!tick.is_none()) tick();
               });
             });
           }),
           py::arg("threads") = 0, py::arg("tick") = py::none())
      .def_property_readonly("threads", &Runner::threads);
  module.attr("compiler") = __VERSION__;
  module.attr("openmp") = built_with_openmp();
  module.def("bound_cores", &bound_cores);
  module.def("active_isa", [] { return isa_name(active_isa()); });
  module.def("use_isa", &use_isa, py::arg("name"));
  module.def("supported_isas", [] {
    std::vector<std::string> names;
    for (const Isa isa : supported_isas()) names.emplace_back(isa_name(isa));
    return names;
  });
}

}  // namespace dynaclust::bindings
