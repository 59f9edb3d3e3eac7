// The order in which excited regions ignite and merge, on any medium.
//
// A site is a neuron that holds data. A basin is the sites that climb to one peak of the field
// (step 4 of the paper). Regions are unions of basins.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/span.hpp"

namespace dynaclust {

constexpr std::int32_t kNone = -1;

// Two basins touch from this time on.
struct Join {
  std::int32_t first;
  std::int32_t second;
  float time;
  float level;  // The input at the saddle between them.
};

struct Peak {
  float time;
  float level;
};

// Follows `uphill`, in which a peak points to itself and kNone stays kNone. Overwrites each entry
// with its basin, and returns each basin's peak in rising order of index.
std::vector<std::int32_t> climb(Span<std::int32_t> uphill);

// Looks up each row's basin in `label_of`. kNone stays as it is.
void label_basins(Span<const std::int32_t> basins, Span<const std::int32_t> label_of,
                  Span<std::int32_t> labels);

// Makes the joins in order, except those that would unite two seeds. Returns each basin's index
// into `seeds`, or kNone if it reaches none. One more seed splits exactly one cluster in two.
std::vector<std::int32_t> grow_from_seeds(std::int32_t basin_count, Span<const Join> joins,
                                          Span<const std::int32_t> seeds);

}  // namespace dynaclust
