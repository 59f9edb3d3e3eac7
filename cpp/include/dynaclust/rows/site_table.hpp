// Distinct rows, each with the summed weight of its copies.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/rows/rows.hpp"

namespace dynaclust {

struct Site {
  Point point;
  double weight;
};

// The same for either sign of zero.
std::uint64_t hash_of(const Point& point);

class SiteTable {
 public:
  // `hash` is that of the site's point.
  void add(const Site& site, std::uint64_t hash);
  // The same for several sites, whose waits for memory overlap.
  void add(const Site* sites, std::size_t count);
  void drop_hashes_above(std::uint64_t ceiling);

  // In order of arrival.
  const std::vector<Site>& sites() const { return sites_; }
  std::size_t size() const { return sites_.size(); }

 private:
  std::size_t first_slot(std::uint64_t hash) const { return hash >> 12 & (slots_.size() - 1); }
  std::int32_t& slot_of(const Point& point, std::uint64_t hash);
  void make_slots();

  std::vector<Site> sites_;
  std::vector<std::int32_t> slots_;  // An open hash table of indices into sites_; made when needed.
};

}  // namespace dynaclust
