// Choosing a frame: which rows are strays, and which values were rounded or clipped.
#pragma once

#include <functional>

#include "dynaclust/rows/frame.hpp"

namespace dynaclust {

// Rows outside this are strays.
Box bulk_limits(const std::vector<Site>& sites);

struct Framing {
  Frame frame;
  // Whether equal rows come of rounding, and so are evidence. Other copies are none.
  bool ties_count = false;
  std::array<bool, kMostColumns> is_categorical{};
};

// `sites` are one in `thinning` of the distinct rows, in order, and `bulk` is the box of the
// rows that are no strays. A positive `unit_length` becomes a power of two.
Framing frame_of(const std::vector<Site>& sites, double thinning, const Box& all, const Box& bulk,
                 const std::function<double(int dimensions)>& unit_length);

}  // namespace dynaclust
