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

class MergeTree {
 public:
  // An excited region, from its birth to its next merge.
  struct Node {
    std::int32_t left = kNone;  // The child that holds the peak.
    std::int32_t right = kNone;
    std::int32_t parent = kNone;
    std::int32_t peak = kNone;  // Its earliest basin.
    float birth = 0;
    double mass = 0;     // Of all its basins' sites.
    double excited = 0;  // Of the sites that ignite before it merges.
    double aged = 0;     // The sum over those of weight times the time from ignition to the merge.
  };

  MergeTree() = default;

  // Keeps the candidates that join two regions, in order of time; ties keep the order given.
  // Regions that never touch are joined at `end_time`, which no other time may exceed.
  MergeTree(std::vector<Peak> peaks, std::vector<Join> candidates, float end_time);

  // Fills in the masses and ages from all sites, or `only` some. Those of no basin are
  // skipped.
  void weigh(Span<const std::int32_t> basins, Span<const float> times, Span<const float> weights,
             Span<const std::int32_t> only = {});

  // Nodes below basin_count() are the basins; node basin_count() + i is born of joins()[i].
  std::int32_t basin_count() const { return static_cast<std::int32_t>(peaks_.size()); }
  std::int32_t root() const { return static_cast<std::int32_t>(nodes_.size()) - 1; }
  const Node& operator[](std::int32_t node) const { return nodes_[node]; }
  const std::vector<Peak>& peaks() const { return peaks_; }
  const std::vector<Join>& joins() const { return joins_; }
  const Peak& peak_of(std::int32_t node) const { return peaks_[nodes_[node].peak]; }
  std::int32_t sibling(std::int32_t node) const {
    const Node& parent = nodes_[nodes_[node].parent];
    return parent.left == node ? parent.right : parent.left;
  }
  float death(std::int32_t node) const {
    return node == root() ? end_time_ : nodes_[nodes_[node].parent].birth;
  }

 private:
  std::vector<Peak> peaks_;
  std::vector<Join> joins_;
  std::vector<Node> nodes_;
  // An ancestor of each node, so spaced that any other is a logarithmic number of jumps away.
  std::vector<std::int32_t> jump_;
  float end_time_ = 0;
};

// Looks up each row's basin in `label_of`. kNone stays as it is.
void label_basins(Span<const std::int32_t> basins, Span<const std::int32_t> label_of,
                  Span<std::int32_t> labels);

// Makes the joins in order, except those that would unite two seeds. Returns each basin's index
// into `seeds`, or kNone if it reaches none. One more seed splits exactly one cluster in two.
std::vector<std::int32_t> grow_from_seeds(std::int32_t basin_count, Span<const Join> joins,
                                          Span<const std::int32_t> seeds);

}  // namespace dynaclust
