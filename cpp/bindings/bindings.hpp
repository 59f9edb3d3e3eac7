// What every binding shares: views in, arrays out.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <exception>
#include <optional>
#include <thread>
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

// At exit, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding its stack.
// That aborts in a destructor, and frees Python's objects without the GIL. So stop the thread
// where it is, as later Pythons do. The unwinding shows as an exception that C++ did not throw.
template <typename Work>
auto parking_at_exit(const Work& work) {
  try {
    return work();
  } catch (...) {
    while (!std::current_exception()) std::this_thread::sleep_for(std::chrono::hours(1));
    throw;
  }
}

// Bindings use these two, never pybind11's own guards.
template <typename Work>
auto without_gil(const Work& work) {
  struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() {
      parking_at_exit([this] { PyEval_RestoreThread(state); });
    }
  } released;
  return parking_at_exit(work);
}

template <typename Work>
void with_gil(const Work& work) {
  std::optional<py::gil_scoped_acquire> held;
  parking_at_exit([&] {
    held.emplace();
    work();
  });
}

void bind_graph(py::module_& parent);
void bind_grid(py::module_& module);
void bind_hierarchy(py::module_& module);
void bind_runtime(py::module_& module);
void bind_field(py::module_& module);
void bind_spiking(py::module_& module);

}  // namespace dynaclust::bindings
