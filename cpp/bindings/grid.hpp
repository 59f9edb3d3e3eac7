// What the bindings of the grid share.
#pragma once

#include "bindings.hpp"
#include "dynaclust/rows/rows.hpp"

namespace dynaclust::bindings {

// Calls work(rows) without the GIL, and without widening single precision.
template <typename Work>
void with_rows(const py::array& points, Span<const double> weights, const Work& work) {
  require(points.ndim() == 2 && points.shape(1) >= 1 && points.shape(1) <= kMostColumns,
          "a grid takes a table of one to three columns");
  const auto call = [&](auto zero) {
    const auto values = points.cast<Array<decltype(zero)>>();
    const Rows<decltype(zero)> rows{view(values), static_cast<int>(values.shape(1)), weights};
    without_gil([&] { work(rows); });
  };
  py::isinstance<py::array_t<float>>(points) ? call(0.0f) : call(0.0);
}

inline Span<const double> view(const std::optional<Array<double>>& weights) {
  return weights ? view(*weights) : Span<const double>{};
}

template <typename T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

// Three coordinates and a weight in each row.
template <typename Site>
py::array site_array(const std::vector<Site>& sites) {
  static_assert(sizeof(Site) == 4 * sizeof(double));
  return py::array_t<double>({sites.size(), std::size_t{4}},
                             reinterpret_cast<const double*>(sites.data()));
}

void bind_passes(py::module_& grid);
void bind_predictors(py::module_& grid);

}  // namespace dynaclust::bindings
