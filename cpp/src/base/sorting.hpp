// Sorting by digits, which is several times quicker than by comparison.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace dynaclust {

struct Keyed {
  std::uint32_t key;
  std::int32_t index;
};

// Equal keys keep their order, which must be that of their indices.
void sort_by_key(std::vector<Keyed>& items);

// A key that rises with the value.
inline std::uint32_t key_of(double precise) {
  const auto value = static_cast<float>(std::clamp(precise, -1e38, 1e38));
  std::uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits >> 31 ? ~bits : bits | 1u << 31;
}

// The indices below `size`, in the order of key(index).
template <typename Key>
std::vector<Keyed> order_by(std::size_t size, const Key& key) {
  std::vector<Keyed> order(size);
  for (std::size_t at = 0; at < size; ++at) order[at] = {key(at), static_cast<std::int32_t>(at)};
  sort_by_key(order);
  return order;
}

// Stable. `key(item)` gives a rough order, and `less` settles equal keys.
template <typename Item, typename Key, typename Less = std::nullptr_t>
void sort_by(std::vector<Item>& items, const Key& key, const Less& less = nullptr) {
  const auto order = order_by(items.size(), [&](std::size_t at) { return key(items[at]); });
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const Keyed& keyed : order) sorted.push_back(items[keyed.index]);
  if constexpr (!std::is_null_pointer_v<Less>) {
    for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
      while (end < order.size() && order[end].key == order[begin].key) ++end;
      if (end > begin + 1) std::stable_sort(sorted.begin() + begin, sorted.begin() + end, less);
    }
  }
  items = std::move(sorted);
}

}  // namespace dynaclust
