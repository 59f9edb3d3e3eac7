// A priority queue over fixed slots: each node holds the least of its children. Unlike a heap it
// moves nothing, so lowering a key touches only memory that its neighbours have just touched.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "dynaclust/spiking/network.hpp"

namespace dynaclust::spiking {

constexpr double kNever = std::numeric_limits<double>::infinity();

class MinTree {
 public:
  explicit MinTree(std::size_t size) {
    do {
      size = (size + kFan - 1) / kFan;
      levels_.emplace_back(size * kFan, kNever);
    } while (size > 1);
    levels_.emplace_back(1, kNever);
  }

  // After writing to these, call rebuild.
  double* keys() { return levels_.front().data(); }

  void rebuild() {
    for (std::size_t level = 1; level < levels_.size(); ++level) {
      const std::vector<double>& below = levels_[level - 1];
      for (std::size_t node = 0; node * kFan < below.size(); ++node) {
        levels_[level][node] = least<kFan>(&below[node * kFan]);
      }
    }
  }

  double lowest() const { return levels_.back()[0]; }

  void prefetch(std::size_t slot) const {
    fetch_early(&levels_[0][slot]);
    fetch_early(&levels_[1][slot / kFan]);
  }

  // Fetches the keys that taking this slot would compare.
  void prefetch_siblings(std::size_t slot) const {
    const double* first = &levels_[0][slot - slot % kFan];
    for (const std::size_t k : {std::size_t{0}, kFan / 2, kFan - 1}) fetch_early(first + k);
  }

  // The new key is no higher than the old. Returns whether it is now the least of its siblings.
  bool lower(std::size_t slot, double key) {
    levels_[0][slot] = key;
    if (!(key < levels_[1][slot /= kFan])) return false;
    levels_[1][slot] = key;
    // Whether it rises further is a coin toss, so a branch would cost more than these stores.
    for (std::size_t level = 2; level < levels_.size(); ++level) {
      double& node = levels_[level][slot /= kFan];
      node = std::min(node, key);
    }
    return true;
  }

  // Appends every slot that holds the lowest key, and sets their keys to kNever.
  void take_lowest(std::vector<std::int32_t>& slots) {
    levels_.back()[0] = take(levels_.size() - 2, 0, lowest(), slots);
  }

 private:
  static constexpr std::size_t kFan = 16;

  template <std::size_t Count>
  static double least(const double* keys) {
    if constexpr (Count == 1) {
      return keys[0];
    } else {
      return std::min(least<Count / 2>(keys), least<Count / 2>(keys + Count / 2));
    }
  }

  // Returns the least key that is left among the children that begin at `first`.
  double take(std::size_t level, std::size_t first, double key, std::vector<std::int32_t>& slots) {
    double* children = &levels_[level][first];
    unsigned holders = 0;
    for (std::size_t k = 0; k < kFan; ++k) holders |= unsigned{children[k] <= key} << k;
    for (; holders != 0; holders &= holders - 1) {
      const std::size_t k = __builtin_ctz(holders);
      if (level == 0) slots.push_back(static_cast<std::int32_t>(first + k));
      children[k] = level == 0 ? kNever : take(level - 1, (first + k) * kFan, key, slots);
    }
    return least<kFan>(children);
  }

  std::vector<std::vector<double>> levels_;
};

}  // namespace dynaclust::spiking
