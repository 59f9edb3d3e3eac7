#include "dynaclust/rows/cell_counts.hpp"
#include "dynaclust/rows/survey.hpp"
#include "grid.hpp"

namespace dynaclust::bindings {

void bind_passes(py::module_& grid) {
  py::class_<Survey>(grid, "Survey")
      .def(py::init([](const Array<double>& plan) { return Survey::planned(view(plan)); }))
      .def("plan", [](const Survey& survey) { return py::make_tuple(to_array(survey.plan())); })
      .def("add",
           [](Survey& survey, const py::array& points, const std::optional<Array<double>>& weights,
              const Runner& runner) {
             with_rows(points, view(weights), [&](const auto& rows) { survey.add(rows, runner); });
           })
      .def_property_readonly("rows_not_finite",
                             [](const Survey& survey) {
                               return static_cast<std::int64_t>(survey.census().rows_not_finite());
                             })
      .def("findings",
           [](const Survey& survey) {
             return to_array(without_gil([&] { return survey.findings(); }));
           })
      .def("absorb", [](Survey& survey, const Array<double>& findings) {
        without_gil([&] { survey.absorb(view(findings)); });
      });

  py::class_<CellCounts>(grid, "CellCounts")
      .def(py::init<Point, Point>())
      .def("__len__", [](const CellCounts& counts) { return counts.cells().size(); })
      .def("add",
           [](CellCounts& counts, const py::array& points,
              const std::optional<Array<double>>& weights, std::size_t most_cells,
              const Runner& runner) {
             std::size_t taken = 0;
             with_rows(points, view(weights),
                       [&](const auto& rows) { taken = counts.add(rows, most_cells, runner); });
             return taken;
           })
      .def("estimate_cells",
           [](const CellCounts& counts, const py::array& points) {
             std::size_t cells = 0;
             with_rows(points, {}, [&](const auto& rows) { cells = counts.estimate_cells(rows); });
             return cells;
           })
      .def("cells", [](const CellCounts& counts) { return site_array(counts.cells()); });
}

}  // namespace dynaclust::bindings
