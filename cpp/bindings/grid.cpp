#include "bindings.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/grid/fit.hpp"
#include "dynaclust/rows/cell_counts.hpp"

namespace dynaclust::bindings {
namespace {

// In Python a lattice is a 3 x 3 array: origin, scale and extent.
py::array lattice_array(const std::vector<Lattice>& lattices) {
  std::vector<double> numbers;
  for (const Lattice& lattice : lattices) {
    numbers.insert(numbers.end(), lattice.origin.begin(), lattice.origin.end());
    numbers.insert(numbers.end(), lattice.scale.begin(), lattice.scale.end());
    numbers.insert(numbers.end(), lattice.extent.begin(), lattice.extent.end());
  }
  return to_array(std::move(numbers)).reshape({static_cast<int>(lattices.size()), 3, 3});
}

std::vector<Lattice> to_lattices(const Array<double>& array) {
  require(array.ndim() == 3 && array.shape(1) == 3 && array.shape(2) == 3, "a lattice is 3 x 3");
  std::vector<Lattice> lattices(array.shape(0));
  for (py::ssize_t index = 0; index < array.shape(0); ++index) {
    for (int axis = 0; axis < kMostColumns; ++axis) {
      const double extent = array.at(index, 2, axis);
      require(extent >= 1 && extent < 1e9, "a lattice cannot have ", extent, " nodes on an axis");
      lattices[index].origin[axis] = array.at(index, 0, axis);
      lattices[index].scale[axis] = array.at(index, 1, axis);
      lattices[index].extent[axis] = static_cast<std::int32_t>(extent);
    }
  }
  return lattices;
}

Atlas to_atlas(const Array<double>& grids, const Array<double>& roundings,
               const Array<double>& bandwidths, const Array<std::int32_t>& targets,
               const Array<float>& levels, const Array<float>& floors) {
  const auto copy = [](const auto& array) {
    return std::vector(array.data(), array.data() + array.size());
  };
  Atlas atlas{{}, copy(targets), copy(levels), copy(floors)};
  const std::vector<Lattice> grid = to_lattices(grids), rounding = to_lattices(roundings);
  require(rounding.size() == grid.size() && view(bandwidths).size() == grid.size(),
          "each grid needs a rounding and a bandwidth");
  for (std::size_t patch = 0, cells = 0; patch < grid.size(); cells += grid[patch++].size()) {
    atlas.patches.push_back({grid[patch], rounding[patch], bandwidths.data()[patch], cells});
  }
  if (!grid.empty()) atlas.validate();
  return atlas;
}

Atlas unpickle_atlas(const py::tuple& arrays) {
  return to_atlas(arrays[0].cast<Array<double>>(), arrays[1].cast<Array<double>>(),
                  arrays[2].cast<Array<double>>(), arrays[3].cast<Array<std::int32_t>>(),
                  arrays[4].cast<Array<float>>(), arrays[5].cast<Array<float>>());
}

// The arguments of to_atlas. The large ones are read-only views that keep `self` alive.
py::tuple atlas_arrays(const py::object& self) {
  const Atlas& atlas = self.cast<const Atlas&>();
  std::vector<Lattice> grids, roundings;
  std::vector<double> bandwidths;
  for (const Patch& patch : atlas.patches) {
    grids.push_back(patch.grid);
    roundings.push_back(patch.rounding);
    bandwidths.push_back(patch.bandwidth);
  }
  const auto shared = [&](const auto& values) {
    py::array array(static_cast<py::ssize_t>(values.size()), values.data(), self);
    array.attr("setflags")(false);
    return array;
  };
  return py::make_tuple(lattice_array(grids), lattice_array(roundings),
                        to_array(std::move(bandwidths)), shared(atlas.targets),
                        shared(atlas.levels), shared(atlas.floors));
}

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

// Gives `work` an array of basins and one of levels to fill, with `width` of each for each row.
template <typename Work>
py::tuple basins_and_levels(const Atlas& atlas, const py::array& points, py::ssize_t width,
                            const Work& work) {
  require(!atlas.patches.empty(), "the atlas is empty");
  const py::ssize_t size = py::len(points) * width;
  py::array_t<std::int32_t> basins(size);
  py::array_t<float> levels(size);
  const Span<std::int32_t> basin_span{basins.mutable_data(), std::size_t(size)};
  const Span<float> level_span{levels.mutable_data(), std::size_t(size)};
  with_rows(points, {}, [&](const auto& rows) { work(rows, basin_span, level_span); });
  return py::make_tuple(basins, levels);
}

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
      "atlas"_a = std::move(model.atlas),
      "birth"_a = column(basins, [](const GridBasin& basin) { return basin.peak.time; }),
      "peak"_a = column(basins, [](const GridBasin& basin) { return basin.peak.level; }),
      "significance"_a = column(basins, [](const GridBasin& basin) { return basin.significance; }),
      "mass"_a = column(basins, [](const GridBasin& basin) { return basin.mass; }),
      "scatter"_a = column(basins, [](const GridBasin& basin) { return basin.scatter; }),
      "volume"_a = column(basins, [](const GridBasin& basin) { return basin.volume; }),
      "centre"_a = to_array(std::move(centres)), "joins"_a = to_array(std::move(pairs)),
      "join_times"_a = column(model.joins, [](const Join& join) { return join.time; }),
      "ranking"_a = to_array(std::move(model.ranking)), "clusters"_a = model.clusters,
      "end_time"_a = model.end_time);
}

}  // namespace

void bind_grid(py::module_& module) {
  py::module_ grid = module.def_submodule("grid");

  py::class_<Atlas>(grid, "Atlas")
      .def(py::init(&to_atlas))
      .def("arrays", &atlas_arrays)
      .def(py::pickle(&atlas_arrays, &unpickle_atlas))
      .def("place",
           [](const Atlas& atlas, const py::array& points, const Runner& runner) {
             return basins_and_levels(atlas, points, 1,
                                      [&](const auto& rows, auto basins, auto levels) {
                                        atlas.place(rows, basins, levels, runner);
                                      });
           })
      .def("surroundings", [](const Atlas& atlas, const py::array& points, const Runner& runner) {
        const py::ssize_t corners = 1 << std::min<py::ssize_t>(points.shape(1), kMostColumns);
        return basins_and_levels(atlas, points, corners,
                                 [&](const auto& rows, auto basins, auto pulls) {
                                   atlas.surroundings(rows, basins, pulls, runner);
                                 });
      });

  py::class_<Survey>(grid, "Survey")
      .def(py::init([](const Atlas& routes, const Array<double>& lattices) {
        std::vector<Lattice> wanted = to_lattices(lattices);
        return without_gil([&] { return Survey(routes, std::move(wanted)); });
      }))
      .def("plan",
           [](const Survey& survey) {
             return py::make_tuple(Atlas(survey.routes()), lattice_array(survey.lattices()));
           })
      .def("add",
           [](Survey& survey, const py::array& points, const std::optional<Array<double>>& weights,
              const Runner& runner) {
             with_rows(points, weights ? view(*weights) : Span<const double>{},
                       [&](const auto& rows) { survey.add(rows, runner); });
           })
      .def_property_readonly(
          "rows_not_finite",
          [](const Survey& survey) { return static_cast<std::int64_t>(survey.rows_not_finite()); })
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
             with_rows(points, weights ? view(*weights) : Span<const double>{},
                       [&](const auto& rows) { taken = counts.add(rows, most_cells, runner); });
             return taken;
           })
      .def("estimate_cells",
           [](const CellCounts& counts, const py::array& points) {
             std::size_t cells = 0;
             with_rows(points, {}, [&](const auto& rows) { cells = counts.estimate_cells(rows); });
             return cells;
           })
      .def("cells", [](const CellCounts& counts) {
        static_assert(sizeof(Site) == 4 * sizeof(double));
        const auto& cells = counts.cells();
        return py::array_t<double>({cells.size(), std::size_t{4}},
                                   reinterpret_cast<const double*>(cells.data()));
      });

  grid.def("label_basins",
           [](const Array<std::int32_t>& basins, const Array<std::int32_t>& label_of) {
             py::array_t<std::int32_t> labels(basins.size());
             const Span<std::int32_t> written{labels.mutable_data(), std::size_t(basins.size())};
             without_gil([&] { label_basins(view(basins), view(label_of), written); });
             return labels;
           });

  grid.def("fit", [](const py::function& read_rows, std::int32_t clusters, double bandwidth,
                     double least_weight, bool noise, double lateral_gain, const Runner& runner) {
    const auto read = [&](Survey& survey) {
      py::gil_scoped_acquire held;
      read_rows(&survey);
    };
    return to_dict(without_gil([&] {
      return fit_grid(read, {clusters, bandwidth, least_weight, noise, lateral_gain}, runner);
    }));
  });
}

}  // namespace dynaclust::bindings
