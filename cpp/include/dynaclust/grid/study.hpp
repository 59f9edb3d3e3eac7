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

  // How many numbers the screen, the judge, the member network and the confidence network each
  // take.
  static std::array<int, 4> inputs();

  // The sites' places in the rows' units, and their masses.
  std::vector<Site> sites() const;
  // What the screen sees of each region or, given weights, what the judge sees of each that passes.
  // Then, for each of those, the mass of its sites in each group.
  std::pair<Examples, Examples> regions(Span<const float> weights,
                                        Span<const std::int32_t> group_of_site, std::size_t groups);

  struct Outcome {
    Examples members, clusters;                        // What the other two networks see.
    std::vector<std::int32_t> owners, rivals, labels;  // For each site.
  };
  Outcome outcome(Span<const float> weights, const Runner& runner);

 private:
  std::shared_ptr<Proposed> proposed_;
};

}  // namespace dynaclust
