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
                 double least_mass, double rows_per_mass, float bandwidth, std::size_t clusters,
                 const std::optional<Array<std::int32_t>>& regions,
                 const std::optional<Array<float>>& weights, int only_tree) {
  const graph::Sites sites{neighbour_lists(indices), view(distances), view(masses), view(chart)};
  graph::Settings settings{least_mass, rows_per_mass,       bandwidth, clusters, {},
                           {},         weights.has_value(), only_tree};
  if (regions) settings.regions = view(*regions);
  if (weights) settings.weights = view(*weights);
  graph::Field field = without_gil([&] { return graph::evolve(sites, settings, runner); });
  graph::Lessons& lessons = field.lessons;
  using namespace py::literals;
  return py::dict(
      "basins"_a = to_array(std::move(field.basins)), "reach"_a = to_array(std::move(field.reach)),
      "horizon"_a = to_array(std::move(field.horizon)),
      "significance"_a = to_array(std::move(field.significance)),
      "confidence"_a = to_array(std::move(field.confidence)), "joins"_a = pairs_of(field.joins),
      "join_times"_a = times_of(field.joins), "ranking"_a = to_array(std::move(field.ranking)),
      "resolutions"_a = to_array(std::move(field.resolutions)),
      "lessons"_a = py::make_tuple(
          to_array(std::move(lessons.merges)), to_array(std::move(lessons.boundaries)),
          to_array(std::move(lessons.sites)), to_array(std::move(lessons.seeds))));
}

py::tuple joined(const Array<float>& chart, const Array<std::int32_t>& cluster,
                 const Array<double>& masses, std::int32_t count, const Runner& runner) {
  const graph::Sites sites{{{}, std::size_t(cluster.size()), 0}, {}, view(masses), view(chart)};
  const graph::Regions clusters{{cluster.data(), cluster.data() + cluster.size()}, count};
  const auto joins = without_gil([&] { return graph::join_by_distance(sites, clusters, runner); });
  return py::make_tuple(pairs_of(joins), times_of(joins));
}

}  // namespace

void bind_graph(py::module_& parent) {
  py::module_ module = parent.def_submodule("graph");
  module.def("evolve", &evolved, py::arg("indices"), py::arg("distances"), py::arg("masses"),
             py::arg("chart"), py::arg("runner"), py::kw_only(), py::arg("least_mass") = 0.0,
             py::arg("rows_per_mass") = 1.0, py::arg("bandwidth") = 0.0, py::arg("clusters") = 0,
             py::arg("regions") = py::none(), py::arg("weights") = py::none(),
             py::arg("only_tree") = -1);
  module.def("join_by_distance", &joined);
  module.def("ward", [](const Array<double>& squares, const Array<double>& masses,
                        const Runner& runner) {
    return pairs_of(without_gil([&] { return graph::ward(view(squares), view(masses), runner); }));
  });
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
