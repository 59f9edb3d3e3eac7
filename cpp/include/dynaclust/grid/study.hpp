// What the networks see of one table, for training them.
#pragma once

#include "dynaclust/grid/fit.hpp"

namespace dynaclust {

struct Proposed;

// Numbers for each of some examples, one after another.
struct Examples {
  std::size_t width;
  std::vector<float> numbers = {};

  float* add() {
    numbers.resize(numbers.size() + width);
    return &numbers[numbers.size() - width];
  }
};

class Study {
 public:
  Study(const Rows<double>& rows, const Runner& runner);

  // How many numbers each network takes, in the order in which they speak.
  static std::array<int, 5> inputs();

  // The sites' places in the rows' units, and their masses.
  std::vector<Site> sites() const;
  // What the screen sees of each region or, given weights, what the judge sees of each that passes.
  // Then, for each of those, the mass of its sites in each group.
  std::pair<Examples, Examples> regions(Span<const float> weights,
                                        Span<const std::int32_t> group_of_site, std::size_t groups);

  // What the member network sees of each site, and the site's cluster and rival.
  struct Placed {
    Examples seen;
    std::vector<std::int32_t> owners, rivals;
  };
  Placed members(Span<const float> weights);

  // What the seam network sees or, once the pieces are `united`, the verdict network.
  struct Outcome {
    Examples seen;
    std::vector<std::int32_t> labels;  // For each site.
    std::vector<std::int32_t> sides;   // Two for each seam.
  };
  Outcome outcome(Span<const float> weights, bool united);

 private:
  std::shared_ptr<Proposed> proposed_;
};

}  // namespace dynaclust
