#include "hierarchy.hpp"

#include "dynaclust/errors.hpp"
#include "dynaclust/predict/shares.hpp"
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

py::tuple spanned(const Array<float>& births, const Array<double>& mass,
                  const Array<std::int32_t>& seeds, const Array<std::int32_t>& candidates,
                  const Array<float>& times, float end_time) {
  RankedTree tree = span_basins(view(births), view(mass), view(seeds),
                                to_joins(candidates, view(times)), end_time);
  return py::make_tuple(pairs_of(tree.joins), times_of(tree.joins),
                        to_array(std::move(tree.ranking)));
}

py::array shared_out(const Array<std::int32_t>& labels, const Array<double>& totals,
                     const Array<std::int32_t>& around, const Array<float>& pulls,
                     py::ssize_t clusters, const Runner& runner) {
  py::array_t<double> table({labels.size(), clusters});
  const Span<double> written{table.mutable_data(), std::size_t(table.size())};
  without_gil(
      [&] { share_out(view(labels), view(totals), view(around), view(pulls), written, runner); });
  return table;
}

}  // namespace

void bind_hierarchy(py::module_& module) {
  py::module_ hierarchy = module.def_submodule("hierarchy");
  hierarchy.def("span_basins", &spanned);
  hierarchy.def("share_out", &shared_out);
  hierarchy.def(
      "label_basins", [](const Array<std::int32_t>& basins, const Array<std::int32_t>& label_of) {
        py::array_t<std::int32_t> labels(basins.size());
        const Span<std::int32_t> written{labels.mutable_data(), std::size_t(basins.size())};
        without_gil([&] { label_basins(view(basins), view(label_of), written); });
        return labels;
      });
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
