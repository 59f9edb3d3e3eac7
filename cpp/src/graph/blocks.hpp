// Small tools for passes over every neuron.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "dynaclust/graph/synapses.hpp"

namespace dynaclust::graph {

constexpr std::size_t kBlock = 512;

template <typename Body>
void for_each_neuron(std::size_t count, const Runner& runner, const Body& body) {
  runner.parallel_blocks(count, kBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t neuron = begin; neuron < end; ++neuron) body(neuron);
  });
}

// The same for groups of them, of which small ones go several to a task.
template <typename Body>
void for_each_group(std::size_t groups, std::size_t neurons, const Runner& runner,
                    const Body& body) {
  const std::size_t block = 1 + kBlock * groups / neurons;
  runner.parallel_blocks(groups, block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t group = begin; group < end; ++group) body(group);
  });
}

// Like its argument near zero, and like its logarithm far out.
inline float soft(double value) {
  return std::copysign(lg(1 + std::abs(value)), static_cast<float>(value));
}

// In bits. The floor only keeps it finite.
inline float ratio(double above, double below, double floor) {
  return lg(above / (below + 1e-9) + floor);
}

inline Indices counting(std::size_t count) {
  Indices all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// Positions by rising value; ties keep their order.
template <typename Value>
Indices rising_order(const std::vector<Value>& values) {
  std::vector<std::pair<Value, std::int32_t>> pairs(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) pairs[at] = {values[at], at};
  std::sort(pairs.begin(), pairs.end());
  Indices order(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) order[at] = pairs[at].second;
  return order;
}

template <typename Value>
Value quantile(std::vector<Value> values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * (values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// Adds up positive weights by region, at a cost that follows the regions met, not their number.
class alignas(64) Tally {
 public:
  explicit Tally(std::size_t regions) : sums_(regions), met_(regions + 1) {}

  void add(std::int32_t region, float weight) {
    met_[count_] = region;
    count_ += sums_[region] == 0;
    sums_[region] += weight;
  }

  float operator[](std::int32_t region) const { return sums_[region]; }

  // Calls visit(region, sum) in the order first met, and starts afresh.
  template <typename Visit>
  void drain(const Visit& visit) {
    for (std::size_t at = 0; at < count_; ++at) visit(met_[at], std::exchange(sums_[met_[at]], 0));
    count_ = 0;
  }

 private:
  std::vector<float> sums_;
  Indices met_;
  std::size_t count_ = 0;
};

}  // namespace dynaclust::graph
