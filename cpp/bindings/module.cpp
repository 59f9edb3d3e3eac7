#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace dynaclust::bindings;
  bind_runtime(module);
  bind_graph(module);
  bind_field(module);
  bind_hierarchy(module);
  bind_grid(module);
  bind_spiking(module);
}
