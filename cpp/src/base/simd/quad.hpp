// Four floats at once, which every processor can do without a kernel of its own.
#pragma once

#include <cstring>

namespace dynaclust {

using Quad = float __attribute__((vector_size(16)));

inline Quad load_quad(const float* from) {
  Quad values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

inline void store_quad(float* to, Quad values) { std::memcpy(to, &values, sizeof values); }

inline float sum_of(Quad values) { return (values[0] + values[1]) + (values[2] + values[3]); }

}  // namespace dynaclust
