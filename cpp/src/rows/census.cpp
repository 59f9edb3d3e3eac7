#include "dynaclust/rows/census.hpp"

#include "base/simd/dispatch.hpp"
#include "base/simd/row_kernels.hpp"
#include "base/sorting.hpp"
#include "dynaclust/errors.hpp"
#include "rows/constants.hpp"

namespace dynaclust {

void Census::add(const Site& site) {
  if (!(site.weight > 0)) return;
  box_.include(site.point);
  weight_ += site.weight;
  keep(site);
}

void Census::add(const simd::RowBatch& batch, const double* weights) {
  simd::BatchCensus found{
      {Box::kFar, Box::kFar, Box::kFar}, {-Box::kFar, -Box::kFar, -Box::kFar}, 0, 0};
  std::uint32_t listed[simd::kBatchRows];
  const std::size_t count =
      simd::kernels<simd::RowKernels>().take_census(batch, weights, ceiling_, found, listed);
  rows_not_finite_ += found.rows_not_finite;
  if (found.weight == 0) return;
  weight_ += found.weight;
  for (const double* bound : {found.low, found.high}) {
    Point corner{};
    std::copy_n(bound, batch.columns, corner.begin());
    box_.include(corner);
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t row = listed[index];
    keep({{batch.values[0][row], batch.columns > 1 ? batch.values[1][row] : 0,
           batch.columns > 2 ? batch.values[2][row] : 0},
          weights ? weights[row] : 1});
  }
}

void Census::halve_to(int halvings) {
  halvings_ = halvings;
  ceiling_ = ~std::uint64_t{0} >> halvings;
  table_.drop_hashes_above(ceiling_);
  if (table_.size() > constants::kSampledSites) halve_to(halvings + 1);
}

void Census::keep(const Site& site) {
  const std::uint64_t hash = hash_of(site.point);
  if (hash > ceiling_) return;
  table_.add(site, hash);
  if (table_.size() > (complete() ? constants::kExactSites : constants::kSampledSites)) {
    halve_to(halvings_ + 1);
  }
}

Census Census::blank() const {
  Census empty;
  empty.halvings_ = halvings_;
  empty.ceiling_ = ceiling_;
  return empty;
}

void Census::merge(const Census& other) {
  rows_not_finite_ += other.rows_not_finite_;
  if (other.weight_ == 0) return;
  box_.include(other.box_.low);
  box_.include(other.box_.high);
  weight_ += other.weight_;
  if (other.halvings_ > halvings_) halve_to(other.halvings_);
  for (const Site& site : other.table_.sites()) keep(site);
}

void Census::write(std::vector<double>& numbers) const {
  numbers.insert(numbers.end(),
                 {double(table_.size()), double(halvings_), weight_, rows_not_finite_});
  box_.write(numbers);
  for (const auto& [point, weight] : table_.sites()) {
    numbers.insert(numbers.end(), {point[0], point[1], point[2], weight});
  }
}

Census Census::read(Span<const double>& numbers) {
  const auto next = [&] { return take_number(numbers); };
  Census census;
  const auto sites = static_cast<std::size_t>(next());
  census.halvings_ = static_cast<int>(next());
  census.weight_ = next();
  census.rows_not_finite_ = next();
  census.box_ = Box::read(numbers);
  for (std::size_t index = 0; index < sites; ++index) {
    const Site site{{next(), next(), next()}, next()};
    census.table_.add(site, hash_of(site.point));
  }
  return census;
}

std::vector<Site> Census::sites() const {
  std::vector<Site> sorted = table_.sites();
  sort_by(
      sorted, [&](const Site& site) { return key_of(site.point[0] - box_.low[0]); },
      [](const Site& a, const Site& b) { return a.point < b.point; });
  return sorted;
}

}  // namespace dynaclust
