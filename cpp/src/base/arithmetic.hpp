// Logarithms and powers in plain arithmetic: quick, and the same with every maths library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace dynaclust {

// Base 2, to about 1e-4. Zero gives -127.
inline float lg(double value) {
  const auto single = static_cast<float>(std::min(value, 1e38));
  std::uint32_t bits;
  std::memcpy(&bits, &single, sizeof bits);
  const auto whole = static_cast<float>(static_cast<int>(bits >> 23 & 0xff) - 127);
  const float x = static_cast<float>(bits & 0x7fffff) * 0x1p-23f;
  return whole + x * (1.4380676f + x * (-0.6746666f + x * (0.3179700f - x * 0.0813710f)));
}

// For powers within the range of a double.
inline double power_of_two(int power) {
  const std::uint64_t bits = std::uint64_t(power + 1023) << 52;
  double value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// 2^power, to about 1e-4 of it.
inline double two_to(double power) {
  power = std::min(std::max(-1000.0, power), 1000.0);  // In this order NaN becomes the least.
  const int whole = static_cast<int>(power + 1000) - 1000;
  const double x = power - whole;
  return (1 + x * (0.6955020 + x * (0.2262698 + x * 0.0782282))) * power_of_two(whole);
}

inline float probability(float log_odds) { return static_cast<float>(1 / (1 + two_to(-log_odds))); }

// Its inverse, but never beyond about 6 bits.
inline float log_odds(double probability) {
  return lg((probability + 0.01) / (1.01 - probability));
}

template <typename Number>
constexpr Number square(Number value) {
  return value * value;
}

}  // namespace dynaclust
