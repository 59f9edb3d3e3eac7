// The grid's five networks. bench/judge trains them.
#pragma once

#include "base/network.hpp"

namespace dynaclust {

struct Networks {
  // No weights means those that were built in.
  explicit Networks(Span<const float> weights);

  Span<const float> unread;
  Network screen, judge;  // A region's log odds of being a cluster, in bits.
  Network member;         // A site's, of being its cluster's, a rival's or noise.
  Network seam;           // Two touching clusters', of being one.
  Network verdict;  // A finished cluster's, of matching a true one, being amiss or being noise.
};

}  // namespace dynaclust
