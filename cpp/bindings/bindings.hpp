// What every binding shares: views in, arrays out.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <utility>
#include <vector>

#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust::bindings {

namespace py = pybind11;

// Copied only if the argument has another type or layout, or is not aligned, as an array that
// views the bytes of a message may not be.
template <typename T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast |
                                 py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

template <typename T>
Span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

// Hands the vector's memory to NumPy without a copy.
template <typename T>
py::array_t<T> to_array(std::vector<T> values) {
  auto* owned = new std::vector<T>(std::move(values));
  py::capsule owner(owned, [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return py::array_t<T>(static_cast<py::ssize_t>(owned->size()), owned->data(), owner);
}

template <typename Work>
auto without_gil(const Work& work) {
  py::gil_scoped_release released;
  return work();
}

void bind_graph(py::module_& parent);
void bind_grid(py::module_& module);
void bind_hierarchy(py::module_& module);
void bind_runtime(py::module_& module);
void bind_field(py::module_& module);
void bind_spiking(py::module_& module);

}  // namespace dynaclust::bindings
