#include "dynaclust/tree/merge_tree.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "dynaclust/errors.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust {

std::vector<std::int32_t> climb(Span<std::int32_t> uphill) {
  // Entries below kNone are finished, and encode their basin.
  const auto flip = [](std::int32_t value) { return kNone - 1 - value; };
  const auto size = static_cast<std::int32_t>(uphill.size());
  std::vector<std::int32_t> peaks;
  for (std::int32_t site = 0; site < size; ++site) {
    if (uphill[site] != site) continue;
    uphill[site] = flip(static_cast<std::int32_t>(peaks.size()));
    peaks.push_back(site);
  }
  for (std::int32_t site = 0; site < size; ++site) {
    std::int32_t found = uphill[site];
    while (found >= 0) found = uphill[found];
    for (std::int32_t step = site; uphill[step] >= 0;) step = std::exchange(uphill[step], found);
  }
  for (std::int32_t& entry : uphill) entry = flip(entry);
  return peaks;
}

MergeTree::MergeTree(std::vector<Peak> peaks, std::vector<Join> candidates, float end_time)
    : peaks_(std::move(peaks)), nodes_(peaks_.size()), end_time_(end_time) {
  nodes_.reserve(2 * peaks_.size());
  for (std::int32_t basin = 0; basin < basin_count(); ++basin) {
    nodes_[basin].peak = basin;
    nodes_[basin].birth = peaks_[basin].time;
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Join& a, const Join& b) { return a.time < b.time; });

  UnionFind regions(peaks_.size());
  std::vector<std::int32_t> node_of(peaks_.size());
  std::iota(node_of.begin(), node_of.end(), 0);
  const auto seniority = [&](std::int32_t node) {
    return std::tuple(peak_of(node).time, -peak_of(node).level, nodes_[node].peak);
  };
  const auto merge = [&](const Join& join) {
    Node merged;
    merged.left = node_of[regions.find(join.first)];
    merged.right = node_of[regions.find(join.second)];
    if (merged.left == merged.right) return;
    if (seniority(merged.right) < seniority(merged.left)) std::swap(merged.left, merged.right);
    merged.peak = nodes_[merged.left].peak;
    merged.birth = join.time;
    nodes_.push_back(merged);
    joins_.push_back(join);
    nodes_[merged.left].parent = nodes_[merged.right].parent = root();
    node_of[regions.join(join.first, join.second)] = root();
  };
  for (const Join& join : candidates) merge(join);
  for (std::int32_t basin = 1; basin < basin_count(); ++basin) merge({0, basin, end_time, 0});

  jump_.assign(nodes_.size(), root());
  std::vector<std::int32_t> depth(nodes_.size(), 0);
  for (std::int32_t node = root() - 1; node >= 0; --node) {
    const std::int32_t parent = nodes_[node].parent, far = jump_[parent];
    depth[node] = depth[parent] + 1;
    jump_[node] =
        depth[parent] - depth[far] == depth[far] - depth[jump_[far]] ? jump_[far] : parent;
  }
}

void MergeTree::weigh(Span<const std::int32_t> basins, Span<const float> times,
                      Span<const float> weights, Span<const std::int32_t> only) {
  struct Step {
    float birth, death, birth_of_jump;
    std::int32_t parent, jump;
    std::int32_t last;  // For a basin, where its last site went: the next is usually near in time.
  };
  std::vector<Step> steps(nodes_.size());
  for (std::int32_t index = 0; index <= root(); ++index) {
    Node& node = nodes_[index];
    node.mass = node.excited = node.aged = 0;
    steps[index] = {node.birth,  death(index), nodes_[jump_[index]].birth,
                    node.parent, jump_[index], index};
  }

  for (std::size_t index = 0; index < (only.empty() ? basins.size() : only.size()); ++index) {
    const std::size_t site = only.empty() ? index : only[index];
    const std::int32_t basin = basins[site];
    if (basin == kNone) continue;
    nodes_[basin].mass += weights[site];
    const float time = times[site];
    if (time >= end_time_) continue;
    std::int32_t node = steps[steps[basin].last].birth <= time ? steps[basin].last : basin;
    while (steps[node].death <= time) {
      node = steps[node].birth_of_jump <= time ? steps[node].jump : steps[node].parent;
    }
    steps[basin].last = node;
    nodes_[node].excited += weights[site];
    nodes_[node].aged += double{weights[site]} * (steps[node].death - time);
  }

  for (std::int32_t index = basin_count(); index <= root(); ++index) {
    Node& node = nodes_[index];
    const Node &left = nodes_[node.left], &right = nodes_[node.right];
    node.mass = left.mass + right.mass;
    node.excited += left.excited + right.excited;
    node.aged += (left.excited + right.excited) * (death(index) - node.birth);
    node.aged += left.aged + right.aged;
  }
}

void label_basins(Span<const std::int32_t> basins, Span<const std::int32_t> label_of,
                  Span<std::int32_t> labels) {
  const auto size = static_cast<std::int64_t>(label_of.size());
  const std::int32_t* const table = label_of.empty() ? &kNone : label_of.data();
  std::int32_t* label = labels.data();
  for (const std::int32_t basin : basins) {
    if (basin >= size) throw std::invalid_argument("a row's basin does not exist");
    const std::int32_t noise = -(basin < 0);
    *label++ = table[basin & ~noise] | noise;
  }
}

std::vector<std::int32_t> grow_from_seeds(std::int32_t basin_count, Span<const Join> joins,
                                          Span<const std::int32_t> seeds) {
  const auto is_basin = [&](std::int32_t basin) { return basin >= 0 && basin < basin_count; };
  std::vector<std::int32_t> cluster(basin_count, kNone);
  for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
    require(is_basin(seeds[seed]), "a seed is not a basin");
    cluster[seeds[seed]] = static_cast<std::int32_t>(seed);
  }
  UnionFind regions(basin_count);
  for (const Join& join : joins) {
    require(is_basin(join.first) && is_basin(join.second), "a join is not between two basins");
    const std::int32_t first = cluster[regions.find(join.first)];
    const std::int32_t second = cluster[regions.find(join.second)];
    if (first != kNone && second != kNone) continue;
    cluster[regions.join(join.first, join.second)] = std::max(first, second);
  }
  for (std::int32_t basin = 0; basin < basin_count; ++basin) {
    cluster[basin] = cluster[regions.find(basin)];
  }
  return cluster;
}

}  // namespace dynaclust
