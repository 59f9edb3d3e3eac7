#include "base/simd/network_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

template <std::size_t kOutputs>
inline void some_outputs(const float* in, std::size_t inputs, const float* weights, float floor,
                         float* out) {
  constexpr std::size_t kVectors = kLanes == 16 ? 4 : 2;  // As many as the registers hold.
  for (std::size_t first = 0; first < kExamples; first += kVectors * kLanes) {
    Floats sums[kOutputs][kVectors];
    for (std::size_t output = 0; output < kOutputs; ++output) {
      for (Floats& sum : sums[output]) sum = broadcast(weights[output * (inputs + 1)]);
    }
    for (std::size_t input = 0; input < inputs; ++input) {
#pragma GCC unroll 4
      for (std::size_t output = 0; output < kOutputs; ++output) {
        const float weight = weights[output * (inputs + 1) + 1 + input];
#pragma GCC unroll 4
        for (std::size_t vector = 0; vector < kVectors; ++vector) {
          sums[output][vector] += weight * load(in + input * kExamples + first + vector * kLanes);
        }
      }
    }
    for (std::size_t output = 0; output < kOutputs; ++output) {
      for (std::size_t vector = 0; vector < kVectors; ++vector) {
        const Floats sum = sums[output][vector];
        store(out + output * kExamples + first + vector * kLanes,
              sum > floor ? sum : broadcast(floor));
      }
    }
  }
}

void layer(const float* in, std::size_t inputs, const float* weights, float floor, float* out,
           std::size_t outputs) {
  std::size_t done = 0;
  for (; done + 4 <= outputs; done += 4) {
    some_outputs<4>(in, inputs, weights + done * (inputs + 1), floor, out + done * kExamples);
  }
  for (; done < outputs; ++done) {
    some_outputs<1>(in, inputs, weights + done * (inputs + 1), floor, out + done * kExamples);
  }
}

}  // namespace

DYNACLUST_KERNELS(NetworkKernels, layer)

}  // namespace dynaclust::simd
