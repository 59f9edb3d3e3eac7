#include "base/sorting.hpp"

#include <utility>

namespace dynaclust {
namespace {

template <int kDigits>
void sort_by_digits(std::vector<Keyed>& items) {
  constexpr int kBits = (32 + kDigits - 1) / kDigits;
  const auto digit = [](Keyed item, int place) {
    return item.key >> kBits * place & ((1 << kBits) - 1);
  };
  std::uint32_t counts[kDigits][1 << kBits]{};
  for (const Keyed item : items) {
    for (int place = 0; place < kDigits; ++place) ++counts[place][digit(item, place)];
  }
  std::vector<Keyed> sorted(items.size());
  for (int place = 0; place < kDigits; ++place) {
    auto& next = counts[place];
    if (next[digit(items[0], place)] == items.size()) continue;
    std::uint32_t before = 0;
    for (std::uint32_t& count : next) before += std::exchange(count, before);
    for (const Keyed item : items) sorted[next[digit(item, place)]++] = item;
    items.swap(sorted);
  }
}

}  // namespace

void sort_by_key(std::vector<Keyed>& items) {
  if (items.size() >= 2048) return sort_by_digits<3>(items);
  if (items.size() >= 48) return sort_by_digits<4>(items);
  std::sort(items.begin(), items.end(), [](Keyed a, Keyed b) {
    return (std::uint64_t{a.key} << 32) + a.index < (std::uint64_t{b.key} << 32) + b.index;
  });
}

}  // namespace dynaclust
