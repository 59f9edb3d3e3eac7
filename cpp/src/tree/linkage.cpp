#include "dynaclust/tree/linkage.hpp"

#include <algorithm>
#include <numeric>

#include "dynaclust/errors.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust {

std::vector<double> linkage(Span<const std::int32_t> basin_of_row, Span<const float> births,
                            Span<const Join> joins, float end_time) {
  // Members of the union-find are the rows, then the basins, then one home for the noise.
  const auto rows = static_cast<std::int32_t>(basin_of_row.size());
  const auto basins = static_cast<std::int32_t>(births.size());
  const auto member = [&](std::int32_t basin) {
    require(basin >= kNone && basin < basins, "there is no basin ", basin);
    return rows + (basin == kNone ? basins : basin);
  };
  std::vector<std::vector<std::int32_t>> rows_of(basins + 1);
  for (std::int32_t row = 0; row < rows; ++row)
    rows_of[member(basin_of_row[row]) - rows].push_back(row);

  // Rows that join at one time pair off in rounds: SciPy draws a dendrogram by recursion, and a
  // chain would be too deep for it.
  std::vector<Join> events;
  const auto gather = [&](std::int32_t home, float time) {
    const std::vector<std::int32_t>& own = rows_of[home - rows];
    for (std::size_t step = 1; step < own.size(); step *= 2) {
      for (std::size_t i = 0; i + step < own.size(); i += 2 * step)
        events.push_back({own[i], own[i + step], time, 0});
    }
    if (!own.empty()) events.push_back({own[0], home, time, 0});
  };
  for (std::int32_t basin = 0; basin < basins; ++basin) gather(member(basin), births[basin]);
  for (const Join& join : joins) {
    events.push_back({member(join.first), member(join.second), join.time, 0});
  }
  gather(member(kNone), end_time);
  events.push_back({rows, member(kNone), end_time, 0});
  std::stable_sort(events.begin(), events.end(),
                   [](const Join& a, const Join& b) { return a.time < b.time; });

  UnionFind groups(rows + basins + 1);
  std::vector<std::int32_t> node(rows), size(rows, 1);
  std::iota(node.begin(), node.end(), 0);
  std::vector<double> merges;
  for (const Join& event : events) {
    const std::int32_t first = groups.find(event.first), second = groups.find(event.second);
    const std::int32_t root = groups.join(first, second);
    // The smallest member is the root, so a group holds rows exactly when its root is one.
    if (first == second || first >= rows || second >= rows) continue;
    size[root] = size[first] + size[second];
    const auto [low, high] = std::minmax(node[first], node[second]);
    merges.insert(merges.end(), {double(low), double(high), event.time, double(size[root])});
    node[root] = rows - 1 + static_cast<std::int32_t>(merges.size() / 4);
  }
  return merges;
}

}  // namespace dynaclust
