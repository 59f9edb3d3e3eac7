#include "graph.hpp"

#include "dynaclust/graph/row_ranks.hpp"

namespace dynaclust::bindings {
namespace {

template <typename Value>
auto ranks_of(const Array<Value>& rows, const Runner& runner) {
  require(rows.ndim() == 2, "the rows must be a two-dimensional array");
  return to_array(without_gil([&] { return rank_rows(view(rows), rows.shape(1), runner); }));
}

}  // namespace

void bind_graph(py::module_& parent) {
  py::module_ module = parent.def_submodule("graph");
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
