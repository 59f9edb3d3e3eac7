// What one pass learns about a set of rows: its bounds, its weight and its distinct rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "dynaclust/rows/numbers.hpp"
#include "dynaclust/rows/site_table.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

namespace simd {
struct RowBatch;
}

struct Box {
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Point low{kFar, kFar, kFar}, high{-kFar, -kFar, -kFar};

  void include(const Point& point) {
    for (int axis = 0; axis < kMostColumns; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }
  bool holds(const Point& point) const {
    return point[0] >= low[0] && point[0] <= high[0] && point[1] >= low[1] && point[1] <= high[1] &&
           point[2] >= low[2] && point[2] <= high[2];
  }
  void write(std::vector<double>& numbers) const {
    numbers.insert(numbers.end(), {low[0], low[1], low[2], high[0], high[1], high[2]});
  }
  static Box read(Span<const double>& numbers) {
    const auto next = [&] { return take_number(numbers); };
    return {{next(), next(), next()}, {next(), next(), next()}};
  }
  double side(int axis) const { return high[axis] - low[axis]; }
  double longest_side() const { return std::max({side(0), side(1), side(2)}); }
};

// Past a limit it keeps only the distinct rows whose hash is small: a sample that depends on
// neither the order of the rows nor their division into chunks.
class Census {
 public:
  // Both skip rows of no weight. The first takes only a finite row; the second counts the others.
  void add(const Site& site);
  void add(const simd::RowBatch& batch, const double* weights);

  // An empty census that will not keep rows which this one would drop.
  Census blank() const;
  void merge(const Census& other);

  // As plain numbers, to cross between processes. `read` moves `numbers` past what it takes.
  void write(std::vector<double>& numbers) const;
  static Census read(Span<const double>& numbers);

  const Box& box() const { return box_; }
  double weight() const { return weight_; }
  double rows_not_finite() const { return rows_not_finite_; }
  bool complete() const { return halvings_ == 0; }
  // How many distinct rows each that is kept stands for.
  double thinning() const {
    return static_cast<double>(std::uint64_t{1} << std::min(halvings_, 63));
  }
  // In lexicographic order, with the weights of equal rows summed.
  std::vector<Site> sites() const;

 private:
  void keep(const Site& site);
  void halve_to(int halvings);

  Box box_;
  double weight_ = 0, rows_not_finite_ = 0;
  int halvings_ = 0;
  std::uint64_t ceiling_ = ~std::uint64_t{0};
  SiteTable table_;
};

}  // namespace dynaclust
