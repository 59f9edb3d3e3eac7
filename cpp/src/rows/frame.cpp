#include "dynaclust/rows/frame.hpp"

#include <cmath>

#include "base/simd/row_kernels.hpp"

namespace dynaclust {
namespace {

// From the leading digits alone, which a change of units leaves as they are.
std::uint64_t rough_hash(const Point& point) {
  std::uint64_t digits[kMostColumns];
  for (int axis = 0; axis < kMostColumns; ++axis) {
    digits[axis] = static_cast<std::int64_t>(std::clamp(point[axis], -1e6, 1e6) * 0x1p18);
  }
  return simd::row_hash(digits);
}

double somewhere_in(const Tie& tie, std::uint64_t hash, int axis) {
  const double share = (static_cast<double>(hash >> (44 - 20 * axis) & 0xfffff) + 0.5) * 0x1p-20;
  // A pile thins out from its limit as a tail would. An even one would look like a background.
  if (tie.value == tie.low) return tie.high + (tie.low - tie.high) * std::sqrt(share);
  return tie.low + (tie.high - tie.low) * (tie.value == tie.high ? std::sqrt(share) : share);
}

}  // namespace

Point Frame::untied(const Point& point) const {
  const std::uint64_t hash = rough_hash(point);
  Point dealt = point;
  for (int axis = 0; axis < dimensions; ++axis) {
    const auto slack = [](const Tie& tie) { return (tie.high - tie.low) / 1024; };
    const auto tie = std::partition_point(ties[axis].begin(), ties[axis].end(), [&](const Tie& t) {
      return t.value + slack(t) < point[axis];
    });
    if (tie != ties[axis].end() && tie->value - slack(*tie) <= point[axis]) {
      dealt[axis] = somewhere_in(*tie, hash, axis);
    }
  }
  return dealt;
}

const Tie* Frame::tie_around(int axis, double position) const {
  const auto tie = std::partition_point(ties[axis].begin(), ties[axis].end(),
                                        [&](const Tie& t) { return t.high <= position; });
  return tie != ties[axis].end() && tie->low < position ? &*tie : nullptr;
}

Point Frame::dealt_again(const Point& point, std::uint64_t deal) const {
  const std::uint64_t seeds[kMostColumns]{rough_hash(point), deal, 0};
  Point dealt = point;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (const Tie* tie = tie_around(axis, point[axis])) {
      dealt[axis] = somewhere_in(*tie, simd::row_hash(seeds), axis);
    }
  }
  return dealt;
}

Point Frame::restore(const Point& point) const {
  Point values = origin;
  for (int axis = 0; axis < dimensions; ++axis) {
    const Tie* const tie = tie_around(axis, point[axis]);
    values[column[axis]] += ((tie ? tie->value : point[axis]) - kMargin) / scale;
  }
  return values;
}

void Frame::write(std::vector<double>& numbers) const {
  numbers.insert(numbers.end(), {double(dimensions), scale, origin[0], origin[1], origin[2]});
  for (int axis = 0; axis < dimensions; ++axis) {
    numbers.insert(numbers.end(), {double(column[axis]), double(ties[axis].size())});
    for (const Tie& tie : ties[axis]) numbers.insert(numbers.end(), {tie.value, tie.low, tie.high});
  }
}

Frame Frame::read(Span<const double>& numbers) {
  const auto finite = [&] {
    const double number = take_number(numbers);
    require(std::isfinite(number), "a frame must be finite");
    return number;
  };
  Frame frame;
  frame.dimensions = take_whole(numbers, 1, kMostColumns);
  frame.scale = finite();
  frame.origin = {finite(), finite(), finite()};
  require(frame.scale > 0, "a frame's scale must be positive");
  for (int axis = 0; axis < frame.dimensions; ++axis) {
    frame.column[axis] = take_whole(numbers, 0, kMostColumns - 1);
    frame.ties[axis].resize(take_whole(numbers, 0, static_cast<double>(numbers.size())));
    for (Tie& tie : frame.ties[axis]) {
      tie = {finite(), finite(), finite()};
      require(std::max(std::abs(tie.low), std::abs(tie.high)) <= kFarthest, "a tie is too wide");
    }
  }
  return frame;
}

}  // namespace dynaclust
