// The small networks, and how they are run. bench/judge trains them.
#pragma once

#include <functional>
#include <vector>

#include "dynaclust/span.hpp"

namespace dynaclust {

// Two hidden layers of rectifiers. Its numbers are the four widths, the least and the greatest of
// each input that training saw, and then each unit's bias and weights.
class Network {
 public:
  // Moves `numbers` past what it takes, and keeps a view of that.
  explicit Network(Span<const float>& numbers);

  // For each example in [begin, end), `describe` writes its inputs and `hear` gets its outputs.
  void run(std::size_t begin, std::size_t end, std::size_t inputs,
           const std::function<void(std::size_t, float*)>& describe,
           const std::function<void(std::size_t, const float*)>& hear) const;

 private:
  static constexpr std::size_t kLayers = 3, kWidest = 128;
  std::size_t widths_[kLayers + 1];
  const float* numbers_;
};

struct Networks {
  // No weights means those that were built in.
  explicit Networks(Span<const float> weights);

  Span<const float> unread;
  Network screen, judge;  // A region's log odds of being a cluster, in bits.
  Network member;         // A site's, of being its cluster's, a rival's or noise.
  Network confidence;     // A finished cluster's, of matching a true one.
};

}  // namespace dynaclust
