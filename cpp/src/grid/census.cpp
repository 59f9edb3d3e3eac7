#include "dynaclust/grid/census.hpp"

#include <cstring>

#include "dynaclust/errors.hpp"
#include "grid/heuristics.hpp"
#include "simd/dispatch.hpp"
#include "simd/row_kernels.hpp"

namespace dynaclust {
namespace {

std::uint64_t hash(const Point& point) {
  std::uint64_t bits[kMostColumns];
  for (int axis = 0; axis < kMostColumns; ++axis) {
    const double signless_zero = point[axis] + 0.0;
    std::memcpy(&bits[axis], &signless_zero, sizeof(double));
  }
  return simd::row_hash(bits);
}

}  // namespace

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

std::int32_t& Census::slot_of(const Point& point, std::uint64_t hashed) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hashed >> 12 & mask;
  while (slots_[slot] >= 0 && sites_[slots_[slot]].point != point) slot = (slot + 1) & mask;
  return slots_[slot];
}

void Census::rebuild(int halvings) {
  if (halvings != halvings_) {
    halvings_ = halvings;
    ceiling_ = ~std::uint64_t{0} >> halvings;
    std::size_t kept = 0;  // std::remove_if would branch on a coin's toss.
    for (const Site site : sites_) {
      sites_[kept] = site;
      kept += hash(site.point) <= ceiling_;
    }
    sites_.resize(kept);
  }
  if (!complete() && sites_.size() > heuristics::kSampledSites) return rebuild(halvings + 1);
  std::size_t slots = 256;
  while (slots < 12 * sites_.size()) slots *= 2;
  slots_.assign(slots, -1);
  for (std::size_t index = 0; index < sites_.size(); ++index) {
    slot_of(sites_[index].point, hash(sites_[index].point)) = static_cast<std::int32_t>(index);
  }
}

void Census::keep(const Site& site) {
  const std::uint64_t hashed = hash(site.point);
  if (hashed > ceiling_) return;
  if (4 * sites_.size() >= slots_.size()) rebuild(halvings_);
  std::int32_t& slot = slot_of(site.point, hashed);
  if (slot >= 0) {
    sites_[slot].weight += site.weight;
    return;
  }
  slot = static_cast<std::int32_t>(sites_.size());
  sites_.push_back(site);
  if (sites_.size() > (complete() ? heuristics::kExactSites : heuristics::kSampledSites)) {
    rebuild(halvings_ + 1);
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
  if (other.halvings_ > halvings_) rebuild(other.halvings_);
  for (const Site& site : other.sites_) keep(site);
}

void Census::write(std::vector<double>& numbers) const {
  numbers.insert(numbers.end(),
                 {double(sites_.size()), double(halvings_), weight_, rows_not_finite_});
  for (const Point& corner : {box_.low, box_.high}) {
    numbers.insert(numbers.end(), corner.begin(), corner.end());
  }
  for (const auto& [point, weight] : sites_) {
    numbers.insert(numbers.end(), {point[0], point[1], point[2], weight});
  }
}

Census Census::read(Span<const double>& numbers) {
  const auto next = [&] {
    if (numbers.empty()) require(false, "a census is cut short");
    const double number = numbers[0];
    numbers = {numbers.data() + 1, numbers.size() - 1};
    return number;
  };
  Census census;
  const auto sites = static_cast<std::size_t>(next());
  census.halvings_ = static_cast<int>(next());
  census.weight_ = next();
  census.rows_not_finite_ = next();
  census.box_ = {{next(), next(), next()}, {next(), next(), next()}};
  while (census.sites_.size() < sites) census.sites_.push_back({{next(), next(), next()}, next()});
  return census;
}

std::vector<Site> Census::sites() const {
  std::vector<Site> sorted = sites_;
  std::sort(sorted.begin(), sorted.end(),
            [](const Site& a, const Site& b) { return a.point < b.point; });
  return sorted;
}

}  // namespace dynaclust
