// The data as the field sees it: distinct positions with weights, in place of rows.
#pragma once

#include <vector>

#include "dynaclust/rows/census.hpp"

namespace dynaclust {

// How the sites stand for the rows. A part of the sites keeps the whole's sampling.
struct Sampling {
  // Weights count independent observations, each of this much of the user's weight.
  double unit = 1;
  // If positive, a site's weight is one lump, up to this much, and not a count of observations.
  double largest_lump = 0;
  double loudest = Box::kFar;  // The most weight that the field is shown at one site.
  Point step{};                // The spacing of each column's values; 0 if they are continuous.
  Lattice rounding;            // What we rounded the rows to, if it has more than one node.

  bool rounded_by_us() const { return rounding.size() > 1; }
};

struct Sites {
  std::vector<Site> all;
  Sampling sampling;
  std::vector<Site> unheard = {};  // Weight that counts in a cluster's size but not in its shape.

  Box box() const;
  double mass() const;
};

// The sites of a complete census. For any other, no sites yet, but a lattice to count them on.
// Its spacing serves `bandwidth` if that is positive and memory allows.
Sites sites_of(const Census& census, double bandwidth);

// Makes a site of each node of the sampling's lattice that has any weight.
void add_counted_sites(Span<const double> counts, Sites& sites);

// The lattice over `box` with these spacings; an axis of spacing 0 is ignored.
Lattice lattice_over(const Box& box, const Point& spacing);

// The spacing at which lattice_over has about this many nodes.
double spacing_for(const Box& box, double nodes);

double squared_distance(const Point& a, const Point& b);
int varying_columns(const Box& box);

}  // namespace dynaclust
