// Vectors that straddle two cache lines cost twice as much to load or store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace dynaclust {

constexpr std::size_t kCacheLine = 64;

inline std::size_t divide_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step;
}
inline std::size_t round_up(std::size_t size, std::size_t step) {
  return divide_up(size, step) * step;
}

// The first cache line that starts at or after `values`.
template <typename T>
T* aligned(T* values) {
  return values + -reinterpret_cast<std::uintptr_t>(values) % kCacheLine / sizeof(T);
}

// Room for `size` values in `storage`, which never shrinks, starting on a cache line.
template <typename T>
T* resize_aligned(std::vector<T>& storage, std::size_t size) {
  if (storage.size() < size + kCacheLine) storage.resize(size + kCacheLine);
  return aligned(storage.data());
}

}  // namespace dynaclust
