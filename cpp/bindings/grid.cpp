#include "grid.hpp"

#include "dynaclust/grid/study.hpp"

namespace dynaclust::bindings {
namespace {

template <typename Item, typename Read>
auto column(const std::vector<Item>& items, const Read& read) {
  std::vector<decltype(read(items[0]))> values;
  for (const Item& item : items) values.push_back(read(item));
  return to_array(std::move(values));
}

py::dict to_dict(GridModel model) {
  using namespace py::literals;
  const auto& basins = model.basins;
  std::vector<double> centres;
  for (const GridBasin& basin : basins)
    centres.insert(centres.end(), basin.centre.begin(), basin.centre.end());
  std::vector<std::int32_t> pairs;
  for (const Join& join : model.joins) pairs.insert(pairs.end(), {join.first, join.second});
  return py::dict(
      "map"_a = model.map,
      "birth"_a = column(basins, [](const GridBasin& basin) { return basin.peak.time; }),
      "peak"_a = column(basins, [](const GridBasin& basin) { return basin.peak.level; }),
      "significance"_a = column(basins, [](const GridBasin& basin) { return basin.significance; }),
      "confidence"_a = column(basins, [](const GridBasin& basin) { return basin.confidence; }),
      "mass"_a = column(basins, [](const GridBasin& basin) { return basin.mass; }),
      "scatter"_a = column(basins, [](const GridBasin& basin) { return basin.scatter; }),
      "volume"_a = column(basins, [](const GridBasin& basin) { return basin.volume; }),
      "centre"_a = to_array(std::move(centres)), "joins"_a = to_array(std::move(pairs)),
      "join_times"_a = column(model.joins, [](const Join& join) { return join.time; }),
      "ranking"_a = to_array(std::move(model.ranking)),
      "resolutions"_a = to_array(std::move(model.resolutions)), "end_time"_a = model.end_time);
}

py::array to_table(Examples examples) {
  return to_array(std::move(examples.numbers))
      .reshape({py::ssize_t{-1}, py::ssize_t(examples.width)});
}

void bind_study(py::module_& grid) {
  py::class_<Study>(grid, "Study")
      .def(py::init([](const Array<double>& points, const std::optional<Array<double>>& weights) {
        require(points.ndim() == 2 && points.shape(1) > 0, "a study takes a table");
        return Study({view(points), static_cast<int>(points.shape(1)), view(weights)}, Runner(1));
      }))
      .def("sites", [](const Study& study) { return site_array(study.sites()); })
      .def("regions",
           [](Study& study, const Array<float>& weights, const Array<std::int32_t>& groups,
              std::size_t count) {
             auto [seen, overlaps] = study.regions(view(weights), view(groups), count);
             return py::make_tuple(to_table(std::move(seen)), to_table(std::move(overlaps)));
           })
      .def("members",
           [](Study& study, const Array<float>& weights) {
             auto [seen, owners, rivals] = study.members(view(weights));
             return py::make_tuple(to_table(std::move(seen)), to_array(owners), to_array(rivals));
           })
      .def("outcome", [](Study& study, const Array<float>& weights, bool united) {
        auto [seen, labels, sides] = study.outcome(view(weights), united);
        return py::make_tuple(to_table(std::move(seen)), to_array(labels), to_array(sides));
      });
  grid.attr("NETWORK_INPUTS") = Study::inputs();
}

}  // namespace

void bind_grid(py::module_& module) {
  py::module_ grid = module.def_submodule("grid");
  bind_passes(grid);
  bind_predictors(grid);
  bind_study(grid);
  grid.def("fit", [](const py::function& read_rows, std::int32_t clusters, double bandwidth,
                     double least_weight, bool noise, bool inhibition, const Array<float>& weights,
                     const Runner& runner) {
    const auto read = [&](Survey& survey) { with_gil([&] { read_rows(&survey); }); };
    const GridOptions options{clusters, bandwidth, least_weight, noise, inhibition, view(weights)};
    return to_dict(without_gil([&] { return fit_grid(read, options, runner); }));
  });
}

}  // namespace dynaclust::bindings
