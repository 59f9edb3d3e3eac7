// A small trained network, and how it is run.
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

}  // namespace dynaclust
