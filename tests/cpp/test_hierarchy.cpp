// The merge tree and its cuts, against slow and literal versions on small random landscapes.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <tuple>

#include "check.hpp"
#include "dynaclust/tree/selection.hpp"

using namespace dynaclust;

namespace {

using Indices = std::vector<std::int32_t>;
using Basins = std::set<std::int32_t>;

constexpr float kEnd = 16;

// Times are whole numbers, so that ties are common and sums are exact.
struct Land {
  std::vector<float> births;
  std::vector<double> masses;
  std::vector<Join> candidates;
  Indices seeds;
  RankedTree tree;

  explicit Land(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::int32_t limit) { return std::int32_t(random() % limit); };
    const std::int32_t count = 1 + below(40);
    for (std::int32_t basin = 0; basin < count; ++basin) {
      births.push_back(float(below(6))), masses.push_back(below(5));
      if (basin % 3 == 0) seeds.push_back(basin);
    }
    for (std::int32_t left = below(3 * count); left > 0; --left) {
      const std::int32_t first = below(count), second = below(count);
      candidates.push_back({first, second, std::max(births[first], births[second]) + below(10), 0});
    }
    tree = span_basins(births, masses, seeds, candidates, kEnd);
  }

  // Floods outward along the joins that are made by then.
  Basins region(const std::vector<Join>& joins, std::int32_t basin, float time) const {
    Basins reached{basin};
    for (std::size_t round = 0; round < births.size(); ++round) {
      for (const Join& join : joins) {
        if (join.time > time || !(reached.count(join.first) || reached.count(join.second)))
          continue;
        reached.insert({join.first, join.second});
      }
    }
    return reached;
  }
};

template <typename Check>
void on_random_lands(const Check& check) {
  for (unsigned seed = 0; seed < 60; ++seed) check(Land(seed));
}

}  // namespace

TEST(climbing_ends_at_each_sites_peak) {
  std::mt19937 random(0);
  Indices uphill(300);
  for (std::int32_t site = 0; site < 300; ++site) {
    const auto step = std::int32_t(random() % 10);
    uphill[site] = step == 9 ? kNone : std::min(site + step, 299);
  }
  Indices basins = uphill;
  const Indices peaks = climb(basins);
  CHECK(peaks.size() > 1 && std::is_sorted(peaks.begin(), peaks.end()));
  for (std::int32_t site = 0; site < 300; ++site) {
    std::int32_t top = site;
    while (top != kNone && uphill[top] != top) top = uphill[top];
    CHECK(top == (basins[site] == kNone ? kNone : peaks[basins[site]]));
  }
}

TEST(the_tree_connects_what_the_candidates_do_at_every_time) {
  on_random_lands([](const Land& land) {
    CHECK(land.tree.joins.size() + 1 == land.births.size());
    CHECK(land.region(land.tree.joins, 0, kEnd).size() == land.births.size());
    for (float time = 0; time < kEnd; time += 3) {
      for (const std::int32_t basin : land.seeds) {
        CHECK(land.region(land.tree.joins, basin, time) ==
              land.region(land.candidates, basin, time));
      }
    }
  });
}

TEST(each_further_seed_splits_exactly_one_cluster) {
  on_random_lands([](const Land& land) {
    const std::int32_t count = land.births.size();
    const std::vector<Join>& joins = land.tree.joins;
    Indices order(count), seeds, before(count, kNone);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(count));
    for (const std::int32_t seed : order) {
      seeds.push_back(seed);
      // Literally: make each join by relabelling, unless both sides hold a seed.
      Indices expected(count);
      for (std::int32_t basin = 0; basin < count; ++basin) expected[basin] = -1 - basin;
      for (std::size_t at = 0; at < seeds.size(); ++at) expected[seeds[at]] = at;
      for (const Join& join : joins) {
        const auto [low, high] = std::minmax({expected[join.first], expected[join.second]});
        if (low < 0) std::replace(expected.begin(), expected.end(), low, high);
      }
      const Indices after = grow_from_seeds(count, joins, seeds);
      CHECK(after == expected);
      for (std::int32_t basin = 0; basin < count; ++basin) {
        const bool taken = after[basin] == after[seed];
        CHECK(taken ? before[basin] == before[seed] : before[basin] == after[basin]);
      }
      before = after;
    }
  });
}

TEST(growing_refuses_what_is_not_a_basin) {
  const std::vector<Join> none, beyond{{0, 2, 0, 0}};
  const Indices first{0}, third{2};
  CHECK(grow_from_seeds(2, none, first) == Indices({0, kNone}));
  CHECK(check::throws<std::invalid_argument>([&] { grow_from_seeds(2, none, third); }));
  CHECK(check::throws<std::invalid_argument>([&] { grow_from_seeds(2, beyond, first); }));
}

TEST(the_ranking_is_the_seeds_and_then_the_rest_by_the_age_of_what_they_lead) {
  on_random_lands([](const Land& land) {
    const auto is_seed = [&](auto basin) {
      return std::count(land.seeds.begin(), land.seeds.end(), basin);
    };
    const auto age = [&](const Basins& region, float time) {
      double sum = 0;
      for (const std::int32_t basin : region)
        sum += land.masses[basin] * (time - land.births[basin]);
      return sum;
    };
    const auto count = static_cast<std::int32_t>(land.births.size());
    Indices leader(count), expected;
    std::iota(leader.begin(), leader.end(), 0);
    std::vector<double> aged(count);
    std::vector<Join> made;
    for (const Join& join : land.tree.joins) {
      const auto claim = [&](std::int32_t side) {
        const std::int32_t basin = leader[side];
        aged[basin] = age(land.region(made, side, kEnd), join.time);
        return std::tuple(is_seed(basin), land.masses[basin] > 0, aged[basin], -land.births[basin],
                          land.masses[basin], -basin);
      };
      const std::int32_t winner =
          leader[claim(join.first) > claim(join.second) ? join.first : join.second];
      made.push_back(join);
      for (const std::int32_t basin : land.region(made, winner, kEnd)) leader[basin] = winner;
    }
    aged[leader[0]] = age(land.region(made, 0, kEnd), kEnd);
    for (std::int32_t basin = 0; basin < count; ++basin) {
      if (is_seed(basin) || land.masses[basin] > 0) expected.push_back(basin);
    }
    const auto place = [&](std::int32_t basin) {
      return std::tuple(-is_seed(basin), -aged[basin], -land.masses[basin], basin);
    };
    std::sort(expected.begin(), expected.end(),
              [&](auto a, auto b) { return place(a) < place(b); });
    CHECK(land.tree.ranking == expected);
  });
}
