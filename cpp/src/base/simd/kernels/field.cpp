#include "base/simd/field_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

// One Euler step of equation 2.6: tau du/dt = -u + lateral + drive, where the drive is s - h.
template <typename Value>
inline Value euler(Value state, Value lateral, Value drive, float rate) {
  return state + rate * (lateral + drive - state);
}

// 1 / (1 + exp(-x)) to about 1e-7, in plain arithmetic so that every processor rounds alike.
inline Floats logistic(Floats x) {
  constexpr float kLog2E = 1.44269504f;
  constexpr float kLargestPower = 60;   // keeps products of the result clear of denormals
  constexpr float kRounder = 12582912;  // 1.5 * 2^23: adding it drops the fraction
  Floats power = -kLog2E * x;
  power = power < kLargestPower ? power : broadcast(kLargestPower);
  power = power > -kLargestPower ? power : broadcast(-kLargestPower);
  const Floats whole = (power + kRounder) - kRounder;
  const Floats rest = (power - whole) / kLog2E;
  Floats series = broadcast(1);
  for (int order = 6; order > 0; --order) series = 1 + series * rest * (1.0f / order);
  const auto two_to_whole = Floats((__builtin_convertvector(whole, Ints) + 127) << 23);
  return 1 / (1 + series * two_to_whole);
}

void fire(float* firing, const float* state, std::size_t size, float steepness) {
  const auto theta = [=](Floats u) {
    return steepness > 0 ? logistic(steepness * u) : u > 0 ? broadcast(1) : Floats{};
  };
  std::size_t at = 0;
  for (; at + kLanes <= size; at += kLanes) store(firing + at, theta(load(state + at)));
  for (; at < size; ++at) firing[at] = theta(broadcast(state[at]))[0];
}

float euler_step(float* state, const float* lateral, const float* input, std::size_t size,
                 float resting_level, float rate) {
  const auto advance = [=](std::size_t at, auto& largest) {
    using Value = decltype(+largest);
    const Value before = load<Value>(state + at);
    const Value after =
        euler(before, load<Value>(lateral + at), load<Value>(input + at) - resting_level, rate);
    store(state + at, after);
    const Value change = after > before ? after - before : before - after;
    largest = change > largest ? change : largest;
  };
  Floats lanes{};
  float largest = 0;
  std::size_t at = 0;
  for (; at + kLanes <= size; at += kLanes) advance(at, lanes);
  for (; at < size; ++at) advance(at, largest);
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    largest = lanes[lane] > largest ? lanes[lane] : largest;
  }
  return largest;
}

}  // namespace

DYNACLUST_KERNELS(FieldKernels, fire, euler_step)

}  // namespace dynaclust::simd
