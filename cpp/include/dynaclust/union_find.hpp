// Disjoint sets over 0..size-1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace dynaclust {

// The smallest index of a set is its root, so roots do not depend on the order of the joins.
class UnionFind {
 public:
  explicit UnionFind(std::size_t size = 0) : parent_(size) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::size_t size() const { return parent_.size(); }

  // Adds a set with one member, and returns that member.
  std::int32_t add() {
    parent_.push_back(static_cast<std::int32_t>(parent_.size()));
    return parent_.back();
  }

  std::int32_t find(std::int32_t member) {
    while (parent_[member] != member) {
      parent_[member] = parent_[parent_[member]];
      member = parent_[member];
    }
    return member;
  }

  // Returns the root of the joined set.
  std::int32_t join(std::int32_t first, std::int32_t second) {
    first = find(first);
    second = find(second);
    if (second < first) std::swap(first, second);
    return parent_[second] = first;
  }

 private:
  std::vector<std::int32_t> parent_;
};

}  // namespace dynaclust
