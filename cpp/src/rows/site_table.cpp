#include "dynaclust/rows/site_table.hpp"

#include <algorithm>
#include <cstring>

#include "base/simd/row_kernels.hpp"

namespace dynaclust {

std::uint64_t hash_of(const Point& point) {
  std::uint64_t bits[kMostColumns];
  for (int axis = 0; axis < kMostColumns; ++axis) {
    const double signless_zero = point[axis] + 0.0;
    std::memcpy(&bits[axis], &signless_zero, sizeof(double));
  }
  return simd::row_hash(bits);
}

std::int32_t& SiteTable::slot_of(const Point& point, std::uint64_t hash) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = first_slot(hash);
  while (slots_[slot] >= 0 && sites_[slots_[slot]].point != point) slot = (slot + 1) & mask;
  return slots_[slot];
}

void SiteTable::make_slots() {
  std::size_t slots = 256;
  while (slots < 6 * sites_.size()) slots *= 4;
  slots_.assign(slots, -1);
  for (std::size_t index = 0; index < sites_.size(); ++index) {
    slot_of(sites_[index].point, hash_of(sites_[index].point)) = static_cast<std::int32_t>(index);
  }
}

void SiteTable::add(const Site& site, std::uint64_t hash) {
  if (3 * sites_.size() >= slots_.size()) make_slots();
  std::int32_t& slot = slot_of(site.point, hash);
  if (slot >= 0) {
    sites_[slot].weight += site.weight;
  } else {
    slot = static_cast<std::int32_t>(sites_.size());
    sites_.push_back(site);
  }
}

void SiteTable::add(const Site* sites, std::size_t count) {
  constexpr std::size_t kAtOnce = 64;
  if (slots_.empty()) make_slots();
  for (const Site* const end = sites + count; sites < end; sites += count) {
    count = std::min<std::size_t>(kAtOnce, end - sites);
    std::uint64_t hashes[kAtOnce];
    for (std::size_t index = 0; index < count; ++index) {
      hashes[index] = hash_of(sites[index].point);
      __builtin_prefetch(&slots_[first_slot(hashes[index])]);
    }
    for (std::size_t index = 0; index < count; ++index) {
      __builtin_prefetch(sites_.data() + std::max(slots_[first_slot(hashes[index])], 0));
    }
    for (std::size_t index = 0; index < count; ++index) add(sites[index], hashes[index]);
  }
}

void SiteTable::drop_hashes_above(std::uint64_t ceiling) {
  std::size_t kept = 0;  // std::remove_if would branch on a coin's toss.
  for (const Site site : sites_) {
    sites_[kept] = site;
    kept += hash_of(site.point) <= ceiling;
  }
  sites_.resize(kept);
  slots_.clear();
}

}  // namespace dynaclust
