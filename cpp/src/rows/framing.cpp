#include "rows/framing.hpp"

#include <cmath>

#include "base/sorting.hpp"
#include "rows/constants.hpp"

namespace dynaclust {
namespace {

using namespace constants;

double median(std::vector<double>& values) {
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
}

struct Value {
  double position, count;
};

// An axis's distinct values. With one axis only weights can show a tie; with more, the sites do.
std::vector<Value> values_along(const Frame& frame, int axis, const std::vector<Site>& sites) {
  double lightest = Box::kFar;
  for (const Site& site : sites) lightest = std::min(lightest, site.weight);
  std::vector<Value> all, distinct;
  all.reserve(sites.size()), distinct.reserve(sites.size());
  for (const Site& site : sites) {
    all.push_back({frame.placed(axis, site.point[frame.column[axis]]),
                   frame.dimensions == 1 ? site.weight / lightest : 1});
  }
  if (axis > 0) {
    sort_by(
        all, [](Value value) { return key_of(value.position); },
        [](Value a, Value b) { return a.position < b.position; });
  }
  for (const Value& value : all) {
    // Arithmetic leaves equal values a few bits apart.
    if (distinct.empty() || value.position - distinct.back().position > 0x1p-46) {
      distinct.push_back(value);
    } else {
      distinct.back().count += value.count;
    }
  }
  return distinct;
}

// Rounding, even if transformed afterwards, leaves steps that change slowly.
std::vector<Tie> rounded_values(const std::vector<Value>& values) {
  const auto is_tied = [](const Value& value) { return value.count > 1; };
  if (values.size() < kFewestRoundedValues || std::none_of(values.begin(), values.end(), is_tied)) {
    return {};
  }
  const auto last = static_cast<std::ptrdiff_t>(values.size()) - 2;
  const auto gap = [&](std::ptrdiff_t after) {
    after = std::clamp<std::ptrdiff_t>(after, 0, last);
    return values[after + 1].position - values[after].position;
  };
  double even = 0, tied = 0, total = 0;
  for (std::ptrdiff_t at = 0; at <= last + 1; ++at) {
    const std::ptrdiff_t inner = std::clamp<std::ptrdiff_t>(at, 1, last);
    const double below = gap(inner - 1), above = gap(inner);
    // The root keeps one great pile from speaking for the column.
    const double say = std::sqrt(values[at].count);
    even += say * (std::max(below, above) < kStepRatio * std::min(below, above));
    tied += say * is_tied(values[at]);
    total += say;
  }
  if (3 * even < 2 * total || 2 * tied < total) return {};

  std::vector<Tie> ties;
  for (std::ptrdiff_t at = 0; at <= last + 1; ++at) {
    // A gap with values missing from it stays open.
    const auto half_step = [&](std::ptrdiff_t after) {
      double step = gap(after), least = step;
      for (std::ptrdiff_t away = 1; away <= 2; ++away) {
        const double near = std::min(gap(after - away), gap(after + away));
        least = std::min(least, near);
        if (step > std::pow(kStepRatio, away) * near) return least / 2;
      }
      return step / 2;
    };
    const double value = values[at].position;
    if (std::abs(value) >= Frame::kFarthest / 4) continue;
    const double low = value - half_step(at - 1), high = value + half_step(at);
    if (high - low < 1) ties.push_back({value, low, high});
  }
  return ties;
}

// Clipped values lay beyond the limit. They get room enough there that the density goes on falling.
template <typename Iterator>
void add_pile(Iterator limit, Iterator end, double total, std::vector<Tie>& ties) {
  if (limit->count < std::max(kFewestInPile, kPileShare * total)) return;
  Iterator inner = limit;
  double passed = 0;
  while (inner + 1 != end && passed < std::max(limit->count / 4, kFewestInPile)) {
    passed += (++inner)->count;
  }
  const double run = inner->position - limit->position;
  // A pile that stands apart was not cut from the rest.
  if (inner - limit < kFewestInPile || (limit[1].position - limit->position) / run > 0.5) return;
  const double beyond = limit->position - std::clamp(2 * run * limit->count / passed, -0.5, 0.5);
  ties.push_back(
      {limit->position, std::min(beyond, limit->position), std::max(beyond, limit->position)});
}

// Whether sites commonly lie one step apart.
bool crowd_their_steps(const Frame& frame, const std::vector<Site>& sites) {
  std::size_t adjacent = 0;
  for (std::size_t site = 1; site < sites.size(); ++site) {
    bool near = true;
    for (int axis = 0; axis < frame.dimensions && near; ++axis) {
      const double here = frame.placed(axis, sites[site].point[frame.column[axis]]);
      const double before = frame.placed(axis, sites[site - 1].point[frame.column[axis]]);
      const Tie* const tie = frame.tie_around(axis, here);
      near = std::abs(here - before) <= (tie ? 1.5 * (tie->high - tie->low) : 0);
    }
    adjacent += near;
  }
  return 4 * adjacent > sites.size();
}

}  // namespace

Box bulk_limits(const std::vector<Site>& sites) {
  std::vector<double> values(sites.size());
  Point middle;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    for (std::size_t site = 0; site < sites.size(); ++site) values[site] = sites[site].point[axis];
    middle[axis] = median(values);
  }
  for (std::size_t site = 0; site < sites.size(); ++site) {
    const Point& point = sites[site].point;
    values[site] = std::max({std::abs(point[0] - middle[0]), std::abs(point[1] - middle[1]),
                             std::abs(point[2] - middle[2])});
  }
  const double reach = kStrayDistance * median(values);
  Box limits;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    limits.low[axis] = middle[axis] - reach;
    limits.high[axis] = middle[axis] + reach;
  }
  return limits;
}

Framing frame_of(const std::vector<Site>& sites, double thinning, const Box& all, const Box& bulk,
                 const std::function<double(int)>& unit_length) {
  Framing framing;
  Frame& frame = framing.frame;
  frame.origin = bulk.low;
  for (int column = 0, axis = 0; column < kMostColumns; ++column) {
    if (all.side(column) == 0) continue;
    frame.column[axis] = column;
    frame.dimensions = ++axis;
  }
  constexpr double kFilled = 0.8660254037844386;  // Of the cube; not round, as with its margin.
  if (bulk.longest_side() > 0) frame.scale = kFilled / bulk.longest_side();
  if (double length = unit_length(frame.dimensions); length > 0) {
    length = std::clamp(length, 0x1p-80 / frame.scale, 0x1p50 / frame.scale);
    frame.scale = std::ldexp(1.0, std::ilogb(frame.scale * length)) / length;
  }
  require(std::isnormal(frame.scale), "the values span too wide or too narrow a range");

  bool any_rounded = false;
  for (int axis = 0; axis < frame.dimensions; ++axis) {
    std::vector<Value> values = values_along(frame, axis, sites);
    framing.is_categorical[axis] = values.size() < kFewestRoundedValues;
    frame.ties[axis] = rounded_values(values);
    any_rounded |= !frame.ties[axis].empty();
    if (!frame.ties[axis].empty()) continue;
    // With one axis a pile is one row, which a sample holds whole while it thins the rest.
    if (frame.dimensions == 1) values.front().count /= thinning, values.back().count /= thinning;
    double total = 0;
    for (const Value& value : values) total += value.count;
    add_pile(values.begin(), values.end(), total, frame.ties[axis]);
    add_pile(values.rbegin(), values.rend(), total, frame.ties[axis]);
  }
  framing.ties_count = !any_rounded || thinning > 1 || crowd_their_steps(frame, sites);
  return framing;
}

}  // namespace dynaclust
