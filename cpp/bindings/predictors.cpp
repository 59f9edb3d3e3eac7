#include "dynaclust/predict/atlas.hpp"
#include "dynaclust/predict/site_map.hpp"
#include "grid.hpp"

namespace dynaclust::bindings {
namespace {

// In Python a lattice is a 3 x 3 array: origin, scale and extent.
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
  Atlas atlas{{}, to_vector(targets), to_vector(levels), to_vector(floors)};
  const std::vector<Lattice> grid = to_lattices(grids), rounding = to_lattices(roundings);
  require(rounding.size() == grid.size() && view(bandwidths).size() == grid.size(),
          "each grid needs a rounding and a bandwidth");
  for (std::size_t patch = 0, cells = 0; patch < grid.size(); cells += grid[patch++].size()) {
    atlas.patches.push_back({grid[patch], rounding[patch], bandwidths.data()[patch], cells});
  }
  atlas.validate();
  return atlas;
}

std::shared_ptr<SiteMap> to_site_map(const Array<double>& frame, const Array<double>& points,
                                     const Array<std::int32_t>& depths,
                                     const Array<std::int32_t>& basins,
                                     const Array<std::int32_t>& rivals, const Array<float>& levels,
                                     const Array<float>& rival_shares, const Array<float>& reaches,
                                     bool noise) {
  Span<const double> numbers = view(frame);
  const Frame read = Frame::read(numbers);
  require(points.ndim() == 2 && points.shape(1) == read.dimensions,
          "the sites do not suit the frame");
  std::vector<Point> sites(points.shape(0));
  for (std::size_t site = 0; site < sites.size(); ++site) {
    std::copy_n(points.data() + site * read.dimensions, read.dimensions, sites[site].begin());
  }
  return std::make_shared<SiteMap>(
      read,
      SiteMap::Table{std::move(sites), to_vector(depths), to_vector(basins), to_vector(rivals),
                     to_vector(levels), to_vector(rival_shares), to_vector(reaches)},
      noise);
}

// The arguments of to_site_map. The large ones are read-only views that keep `self` alive.
py::tuple site_map_arguments(const py::object& self) {
  const SiteMap& map = self.cast<const SiteMap&>();
  const SiteMap::Table& table = map.table();
  std::vector<double> frame;
  map.frame().write(frame);
  const auto frozen = [](py::array array) {
    array.attr("setflags")(false);
    return array;
  };
  const auto shared = [&](const auto& values) {
    return frozen(py::array(static_cast<py::ssize_t>(values.size()), values.data(), self));
  };
  const py::array_t<double> points({table.points.size(), std::size_t(map.frame().dimensions)},
                                   {sizeof(Point), sizeof(double)}, table.points[0].data(), self);
  return py::make_tuple(to_array(std::move(frame)), frozen(points), shared(table.depths),
                        shared(table.basins), shared(table.rivals), shared(table.levels),
                        shared(table.rival_shares), shared(table.reaches), map.noise());
}

// Gives `work` an array of basins and one of levels to fill, with `width` of each for each row.
template <typename Work>
py::tuple basins_and_levels(const py::array& points, py::ssize_t width, const Work& work) {
  const py::ssize_t size = py::len(points) * width;
  py::array_t<std::int32_t> basins(size);
  py::array_t<float> levels(size);
  const Span<std::int32_t> basin_span{basins.mutable_data(), std::size_t(size)};
  const Span<float> level_span{levels.mutable_data(), std::size_t(size)};
  with_rows(points, {}, [&](const auto& rows) { work(rows, basin_span, level_span); });
  return py::make_tuple(basins, levels);
}

template <typename Predictor>
py::tuple place(const Predictor& predictor, const py::array& points, const Runner& runner) {
  return basins_and_levels(points, 1, [&](const auto& rows, auto basins, auto levels) {
    predictor.place(rows, basins, levels, runner);
  });
}

py::tuple place_at_sites(const SiteMap& map, const py::array& points, const Runner& runner) {
  py::array_t<std::int32_t> sites(py::len(points));
  const Span<std::int32_t> site_span{sites.mutable_data(), py::len(points)};
  const py::tuple placed =
      basins_and_levels(points, 1, [&](const auto& rows, auto basins, auto levels) {
        map.place(rows, basins, levels, runner, site_span);
      });
  return py::make_tuple(placed[0], placed[1], sites);
}

py::tuple surroundings(const Atlas& predictor, const py::array& points, const Runner& runner) {
  const py::ssize_t width = 1 << std::min<py::ssize_t>(points.shape(1), kMostColumns);
  return basins_and_levels(points, width, [&](const auto& rows, auto basins, auto pulls) {
    predictor.surroundings(rows, basins, pulls, runner);
  });
}

}  // namespace

void bind_predictors(py::module_& grid) {
  py::class_<Atlas>(grid, "Atlas")
      .def(py::init(&to_atlas))
      .def("place", &place<Atlas>)
      .def("surroundings", &surroundings);
  py::class_<SiteMap, std::shared_ptr<SiteMap>>(grid, "SiteMap")
      .def(py::init(&to_site_map))
      .def("arguments", &site_map_arguments)
      .def("place", &place<SiteMap>)
      .def("place_at_sites", &place_at_sites);
}

}  // namespace dynaclust::bindings
