#include "dynaclust/errors.hpp"
#include "dynaclust/graph/field.hpp"
#include "dynaclust/graph/row_ranks.hpp"
#include "hierarchy.hpp"

namespace dynaclust::bindings {
namespace {

NeighbourLists neighbour_lists(const Array<std::int32_t>& indices) {
  require(indices.ndim() == 2, "neighbour lists must be a two-dimensional array");
  return {view(indices), static_cast<std::size_t>(indices.shape(0)),
          static_cast<std::size_t>(indices.shape(1))};
}

template <typename Value>
auto ranks_of(const Array<Value>& rows, const Runner& runner) {
  require(rows.ndim() == 2, "the rows must be a two-dimensional array");
  return to_array(without_gil([&] { return rank_rows(view(rows), rows.shape(1), runner); }));
}

py::dict evolved(const Array<std::int32_t>& indices, const Array<float>& distances,
                 const Array<double>& masses, const Array<float>& chart, const Runner& runner,
                 double least_mass, float bandwidth, int rungs, bool finest, bool lateral) {
  const graph::Sites sites{neighbour_lists(indices), view(distances), view(masses), view(chart)};
  graph::Field field = without_gil([&] {
    return graph::evolve(sites, {least_mass, bandwidth, rungs, finest, lateral}, runner);
  });
  using namespace py::literals;
  return py::dict("basins"_a = to_array(std::move(field.basins)),
                  "reach"_a = to_array(std::move(field.reach)),
                  "horizon"_a = to_array(std::move(field.horizon)),
                  "births"_a = to_array(std::move(field.births)),
                  "significance"_a = to_array(std::move(field.significance)),
                  "joins"_a = pairs_of(field.joins), "join_times"_a = times_of(field.joins),
                  "ranking"_a = to_array(std::move(field.ranking)), "clusters"_a = field.clusters);
}

}  // namespace

void bind_graph(py::module_& parent) {
  py::module_ module = parent.def_submodule("graph");
  module.def("evolve", &evolved, py::arg("indices"), py::arg("distances"), py::arg("masses"),
             py::arg("chart"), py::arg("runner"), py::kw_only(), py::arg("least_mass") = 0.0,
             py::arg("bandwidth") = 0.0, py::arg("rungs") = 1, py::arg("finest") = false,
             py::arg("lateral") = true);
  module.def("rank_rows", &ranks_of<double>);
  module.def("rank_rows", &ranks_of<float>);
  module.def(
      "rank_sparse_rows", [](const Array<std::int64_t>& offsets, const Array<std::int64_t>& columns,
                             const Array<double>& values, const Runner& runner) {
        return to_array(without_gil(
            [&] { return rank_sparse_rows(view(offsets), view(columns), view(values), runner); }));
      });
  module.def("link_neighbours", [](const Array<std::int32_t>& indices, std::size_t count,
                                   const Runner& runner) {
    const NeighbourLists lists = neighbour_lists(indices);
    auto graph = without_gil([&] { return link_neighbours(lists, count, runner); });
    return py::make_tuple(to_array(std::move(graph.offsets)), to_array(std::move(graph.targets)),
                          to_array(std::move(graph.overlaps)));
  });
}

}  // namespace dynaclust::bindings
