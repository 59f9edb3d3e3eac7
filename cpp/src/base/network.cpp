#include "base/network.hpp"

#include <algorithm>

#include "base/simd/network_kernels.hpp"
#include "dynaclust/errors.hpp"

namespace dynaclust {

Network::Network(Span<const float>& numbers) : numbers_(numbers.data() + kLayers + 1) {
  require(numbers.size() > kLayers, "a network is cut short");
  std::size_t size = kLayers + 1;
  for (std::size_t layer = 0; layer <= kLayers; ++layer) {
    require(numbers[layer] >= 1 && numbers[layer] <= kWidest, "a layer has the wrong width");
    widths_[layer] = static_cast<std::size_t>(numbers[layer]);
    size += widths_[layer] * (layer ? widths_[layer - 1] + 1 : 2);
  }
  require(size <= numbers.size(), "a network is cut short");
  numbers = {numbers.data() + size, numbers.size() - size};
}

void Network::run(std::size_t begin, std::size_t end, std::size_t inputs,
                  const std::function<void(std::size_t, float*)>& describe,
                  const std::function<void(std::size_t, const float*)>& hear) const {
  using simd::kExamples;
  require(inputs == widths_[0], "the networks were trained on other numbers");
  alignas(64) float values[2][kWidest * kExamples];
  float one[kWidest];
  const float *const least = numbers_, *const greatest = least + inputs;
  for (std::size_t first = begin; first < end; first += kExamples) {
    const std::size_t count = std::min(kExamples, end - first);
    if (count < kExamples) std::fill_n(values[0], inputs * kExamples, 0.0f);
    for (std::size_t example = 0; example < count; ++example) {
      describe(first + example, one);
      for (std::size_t input = 0; input < inputs; ++input) {
        // In this order NaN becomes the least.
        one[input] = std::min(std::max(least[input], one[input]), greatest[input]);
      }
      for (std::size_t input = 0; input < inputs; ++input) {
        values[0][input * kExamples + example] = one[input];
      }
    }
    const float* weights = greatest + inputs;
    for (std::size_t layer = 0; layer < kLayers; ++layer) {
      simd::kernels<simd::NetworkKernels>().layer(values[layer % 2], widths_[layer], weights,
                                                  layer + 1 < kLayers ? 0 : -1e30f,
                                                  values[1 - layer % 2], widths_[layer + 1]);
      weights += (widths_[layer] + 1) * widths_[layer + 1];
    }
    for (std::size_t example = 0; example < count; ++example) {
      for (std::size_t output = 0; output < widths_[kLayers]; ++output) {
        one[output] = values[kLayers % 2][output * kExamples + example];
      }
      hear(first + example, one);
    }
  }
}

}  // namespace dynaclust
