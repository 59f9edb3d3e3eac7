// For bindings that give out the joins of a tree.
#pragma once

#include "bindings.hpp"
#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust::bindings {

// A row of two basins for each join.
inline py::array pairs_of(const std::vector<Join>& joins) {
  std::vector<std::int32_t> pairs;
  for (const Join& join : joins) pairs.insert(pairs.end(), {join.first, join.second});
  return to_array(std::move(pairs)).reshape({joins.size(), std::size_t{2}});
}

inline py::array times_of(const std::vector<Join>& joins) {
  std::vector<float> times;
  for (const Join& join : joins) times.push_back(join.time);
  return to_array(std::move(times));
}

}  // namespace dynaclust::bindings
