#include <numeric>

#include "bindings.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/tree/linkage.hpp"
#include "dynaclust/tree/selection.hpp"

namespace dynaclust::bindings {
namespace {

// With no times given, they are all zero.
std::vector<Join> to_joins(const Array<std::int32_t>& pairs, Span<const float> times = {}) {
  require(pairs.ndim() == 2 && pairs.shape(1) == 2, "joins must be pairs of basins");
  std::vector<Join> joins(pairs.shape(0));
  for (std::size_t i = 0; i < joins.size(); ++i) {
    joins[i] = {pairs.data()[2 * i], pairs.data()[2 * i + 1], i < times.size() ? times[i] : 0, 0};
  }
  return joins;
}

// The spanning tree among the candidate pairs, its times, and the ranking that starts with `seeds`.
py::tuple span_basins(const Array<float>& births, const Array<double>& mass,
                      const Array<std::int32_t>& seeds, const Array<std::int32_t>& candidates,
                      const Array<float>& times, float end_time) {
  const auto is_basin = [&](std::int32_t basin) { return basin >= 0 && basin < births.size(); };
  require(births.size() > 0 && mass.size() == births.size(), "each basin needs a birth and a mass");
  for (const auto& named : {view(seeds), view(candidates)}) {
    require(std::all_of(named.begin(), named.end(), is_basin), "a seed or pair is not of basins");
  }
  std::vector<std::int32_t> basins(births.size()), pairs;
  std::vector<float> weights(view(mass).begin(), view(mass).end()), join_times;
  std::vector<Peak> peaks;
  std::iota(basins.begin(), basins.end(), 0);
  for (const std::int32_t basin : basins) peaks.push_back({births.data()[basin], weights[basin]});
  MergeTree tree(std::move(peaks), to_joins(candidates, view(times)), end_time);
  tree.weigh(basins, view(births), weights);
  for (const Join& join : tree.joins()) {
    pairs.insert(pairs.end(), {join.first, join.second});
    join_times.push_back(join.time);
  }
  return py::make_tuple(to_array(std::move(pairs)).reshape({basins.size() - 1, std::size_t{2}}),
                        to_array(std::move(join_times)),
                        to_array(rank_basins(tree, view(seeds), view(mass))));
}

}  // namespace

void bind_hierarchy(py::module_& module) {
  py::module_ hierarchy = module.def_submodule("hierarchy");
  hierarchy.def("span_basins", &span_basins);
  hierarchy.def("grow_from_seeds", [](std::int32_t basin_count, const Array<std::int32_t>& pairs,
                                      const Array<std::int32_t>& seeds) {
    return to_array(grow_from_seeds(basin_count, to_joins(pairs), view(seeds)));
  });
  hierarchy.def(
      "linkage", [](const Array<std::int32_t>& basin_of_row, const Array<float>& births,
                    const Array<std::int32_t>& pairs, const Array<float>& times, float end_time) {
        const std::vector<Join> joins = to_joins(pairs, view(times));
        auto merges =
            without_gil([&] { return linkage(view(basin_of_row), view(births), joins, end_time); });
        return to_array(std::move(merges)).reshape({-1, 4});
      });
}

}  // namespace dynaclust::bindings
