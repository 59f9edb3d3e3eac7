#include "centres.hpp"

#include <cmath>

#include "blocks.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/graph/field.hpp"

namespace dynaclust::graph {
namespace {

// More are first parted by place, so that the time does not grow as their square.
constexpr std::size_t kMostCompared = 2048;

template <typename Point>
void move_towards(Centre& centre, const Point& point, double mass, double spread) {
  if (mass == 0) return;
  centre.mass += mass;
  centre.at.resize(point.size());
  const double share = mass / centre.mass;
  double squared = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const double gap = point[axis] - centre.at[axis];
    squared += gap * gap;
    centre.at[axis] += share * gap;
  }
  centre.spread = (1 - share) * (centre.spread + share * squared) + share * spread;
}

// Centres, by their places or by a matrix.
struct Points {
  std::function<double(std::int32_t, std::int32_t)> cost;     // Of merging two.
  std::function<double(std::int32_t, std::int32_t)> squared;  // Their distance.
  std::function<void(std::int32_t, std::int32_t)> absorb;     // The second into the first.
};

double wards_cost(double squared, double mass, double other) {
  return 2 * std::max(0.0, squared) / (1 / mass + 1 / other);
}

// Merges the centres that are `alive` until `left` are, each time into the first of the pair.
void merge_until(const Points& points, Indices& alive, std::size_t left, std::vector<Join>& joins,
                 const Runner& runner) {
  std::vector<std::pair<double, std::int32_t>> nearest(alive.size());
  Indices open = counting(alive.size());
  const auto look_around = [&](std::int32_t from) {
    runner.poll();
    nearest[from] = {HUGE_VAL, from};
    for (const std::int32_t other : open) {
      const double cost = points.cost(alive[from], alive[other]);
      if (other != from) nearest[from] = std::min(nearest[from], {cost, other});
    }
  };
  runner.parallel_for(open.size(), look_around);

  // A pair's cost is known to whichever changed last, so stale entries can wait until they lead.
  std::vector<std::size_t> changed(open.size()), looked(open.size());
  while (open.size() > left) {
    const std::int32_t first = *std::min_element(open.begin(), open.end(), [&](auto a, auto b) {
      return nearest[a].first < nearest[b].first;
    });
    const auto [cost, second] = nearest[first];
    if (changed[second] <= looked[first]) {
      joins.push_back({alive[first], alive[second], static_cast<float>(std::sqrt(cost)), 0});
      points.absorb(alive[first], alive[second]);
      open.erase(std::find(open.begin(), open.end(), second));
      changed[first] = changed[second] = joins.size();
    }
    look_around(first);
    looked[first] = joins.size();
  }
  for (std::int32_t& place : open) place = alive[place];
  alive = std::move(open);
}

void merge_down(const Points& points, Indices& alive, std::size_t left, std::vector<Join>& joins,
                const Runner& runner) {
  if (alive.size() > kMostCompared) {
    const auto farthest = [&](std::int32_t from) {
      return *std::max_element(alive.begin(), alive.end(), [&](auto a, auto b) {
        return points.squared(a, from) < points.squared(b, from);
      });
    };
    const std::int32_t end = farthest(alive[0]), other_end = farthest(end);
    std::vector<double> along;
    for (const std::int32_t at : alive) {
      along.push_back(points.squared(at, end) - points.squared(at, other_end));
    }
    Indices halves[2];
    for (const std::int32_t at : rising_order(along)) {
      halves[halves[0].size() >= alive.size() / 2].push_back(alive[at]);
    }
    alive.clear();
    for (Indices& half : halves) {
      merge_down(points, half, kMostCompared / 4, joins, runner);
      alive.insert(alive.end(), half.begin(), half.end());
    }
  }
  merge_until(points, alive, left, joins, runner);
}

std::vector<Join> merge_all(const Points& points, std::size_t count, const Runner& runner) {
  Indices alive = counting(count);
  std::vector<Join> joins;
  merge_down(points, alive, 1, joins, runner);
  std::stable_sort(joins.begin(), joins.end(), [](auto& a, auto& b) { return a.time < b.time; });
  return joins;
}

}  // namespace

void Centre::add(Span<const float> point, double weight) { move_towards(*this, point, weight, 0); }

void Centre::absorb(const Centre& other) {
  move_towards(*this, other.at, other.mass, other.spread);
}

double squared_distance(const Centre& first, const Centre& second) {
  double sum = 0;
  for (std::size_t axis = 0; axis < std::min(first.at.size(), second.at.size()); ++axis) {
    sum += square(first.at[axis] - second.at[axis]);
  }
  return sum;
}

std::vector<Join> merge_centres(std::vector<Centre> centres, bool ward, const Runner& runner) {
  double usual = 0;
  for (const Centre& centre : centres) usual += centre.mass / static_cast<double>(centres.size());
  for (Centre& centre : centres) centre.mass = std::max(centre.mass / usual, 1e-30);
  const auto squared = [&](int a, int b) { return squared_distance(centres[a], centres[b]); };
  const auto cost = [&](int a, int b) {
    return ward ? wards_cost(squared(a, b), centres[a].mass, centres[b].mass) : squared(a, b);
  };
  const auto absorb = [&](int kept, int gone) { centres[kept].absorb(centres[gone]); };
  return merge_all({cost, squared, absorb}, centres.size(), runner);
}

std::vector<Join> ward(Span<const double> squares, Span<const double> masses,
                       const Runner& runner) {
  const std::size_t count = masses.size();
  require(squares.size() == count * count, "the squared distances need a row for each mass");
  std::vector<double> matrix(squares.begin(), squares.end()), mass(masses.begin(), masses.end());
  const auto squared = [&](int a, int b) -> double& { return matrix[a * count + b]; };
  const auto cost = [&](int a, int b) { return wards_cost(squared(a, b), mass[a], mass[b]); };
  const auto absorb = [&](int kept, int gone) {
    const double share = mass[gone] / (mass[kept] += mass[gone]), between = squared(kept, gone);
    for (int other = 0; other < int(count); ++other) {
      squared(other, kept) = squared(kept, other) =
          (1 - share) * (squared(kept, other) - share * between) + share * squared(gone, other);
    }
  };
  return merge_all({cost, squared, absorb}, count, runner);
}

}  // namespace dynaclust::graph
