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
  std::vector<Peak> peaks;
  std::vector<Join> candidates;
  Indices site_basins;
  std::vector<float> site_times, site_weights;
  std::vector<double> masses;
  MergeTree tree;

  explicit Land(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::int32_t limit) { return std::int32_t(random() % limit); };
    const std::int32_t count = 1 + below(40);
    for (std::int32_t basin = 0; basin < count; ++basin) {
      peaks.push_back({float(below(6)), float(below(3))});
    }
    for (std::int32_t left = below(3 * count); left > 0; --left) {
      const std::int32_t first = below(count), second = below(count);
      const float both_lit = std::max(peaks[first].time, peaks[second].time);
      candidates.push_back({first, second, both_lit + below(10), 0});
    }
    masses.resize(count);
    for (std::int32_t site = 0; site < 3 * count; ++site) {
      const std::int32_t basin = below(count + 1) - 1;
      site_basins.push_back(basin);
      site_times.push_back((basin == kNone ? 0 : peaks[basin].time) + below(14));
      site_weights.push_back(float(1 + below(4)));
      if (basin != kNone) masses[basin] += site_weights.back();
    }
    tree = MergeTree(peaks, candidates, kEnd);
    tree.weigh(site_basins, site_times, site_weights);
  }

  Basins under(std::int32_t node) const {
    if (node < tree.basin_count()) return {node};
    Basins all = under(tree[node].left);
    all.merge(under(tree[node].right));
    return all;
  }

  // Floods outward along the candidates that are made by then.
  Basins region(std::int32_t basin, float time) const {
    Basins reached{basin};
    for (std::size_t round = 0; round < peaks.size(); ++round) {
      for (const Join& join : candidates) {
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

TEST(the_nodes_alive_at_a_time_are_its_connected_regions) {
  on_random_lands([](const Land& land) {
    const MergeTree& tree = land.tree;
    CHECK(tree.joins().size() + 1 == land.peaks.size());
    CHECK(land.under(tree.root()).size() == land.peaks.size());
    for (std::int32_t node = 0; node <= tree.root(); ++node) {
      const Basins basins = land.under(node);
      CHECK(tree[node].birth <= tree.death(node) && basins.count(tree[node].peak));
      for (const std::int32_t basin : basins) {
        CHECK(tree.peak_of(node).time <= land.peaks[basin].time);
      }
      if (tree[node].birth == tree.death(node)) continue;
      CHECK(basins == land.region(tree[node].peak, tree[node].birth));
      CHECK(basins == land.region(tree[node].peak, tree.death(node) - 0.5f));
    }
  });
}

TEST(weighing_adds_up_the_sites_under_each_node) {
  on_random_lands([](Land land) {
    Indices odd;
    for (std::size_t site = 1; site < land.site_basins.size(); site += 2) odd.push_back(site);
    for (const Indices& only : {Indices{}, odd}) {
      land.tree.weigh(land.site_basins, land.site_times, land.site_weights, only);
      for (std::int32_t node = 0; node <= land.tree.root(); ++node) {
        const Basins basins = land.under(node);
        double mass = 0, excited = 0, aged = 0;
        for (std::size_t site = 0; site < land.site_basins.size(); ++site) {
          if (!basins.count(land.site_basins[site]) || (!only.empty() && site % 2 == 0)) continue;
          const double age = std::max(0.f, land.tree.death(node) - land.site_times[site]);
          mass += land.site_weights[site];
          excited += land.site_weights[site] * (age > 0);
          aged += land.site_weights[site] * age;
        }
        const MergeTree::Node& found = land.tree[node];
        CHECK(found.mass == mass && found.excited == excited && found.aged == aged);
      }
    }
  });
}

TEST(each_further_seed_splits_exactly_one_cluster) {
  on_random_lands([](const Land& land) {
    const std::int32_t count = land.tree.basin_count();
    const std::vector<Join>& joins = land.tree.joins();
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
    const MergeTree& tree = land.tree;
    Indices seeds;
    for (std::int32_t basin = 0; basin < tree.basin_count(); basin += 3) seeds.push_back(basin);
    const auto is_seed = [&](auto basin) { return std::count(seeds.begin(), seeds.end(), basin); };
    const auto claim = [&](std::int32_t node) {
      std::pair<bool, bool> best;
      for (const std::int32_t basin : land.under(node)) {
        best = std::max(best, {is_seed(basin) > 0, land.masses[basin] > 0});
      }
      return std::tuple(best, tree[node].aged, tree[tree[node].parent].left == node);
    };
    const auto place = [&](std::int32_t basin) {
      std::int32_t led = basin;
      while (led != tree.root() && claim(led) > claim(tree.sibling(led))) led = tree[led].parent;
      return std::tuple(-is_seed(basin), -tree[led].aged, -land.masses[basin], basin);
    };
    Indices expected;
    for (std::int32_t basin = 0; basin < tree.basin_count(); ++basin) {
      if (is_seed(basin) || land.masses[basin] > 0) expected.push_back(basin);
    }
    std::sort(expected.begin(), expected.end(),
              [&](auto a, auto b) { return place(a) < place(b); });
    CHECK(rank_basins(tree, seeds, land.masses) == expected);
  });
}

TEST(agreement_counts_the_pairs_that_are_together) {
  std::mt19937 random(0);
  Indices first(50), second(50);
  std::vector<float> weights(50);
  for (std::size_t site = 0; site < 50; ++site) {
    first[site] = std::int32_t(random() % 4) - 1;
    second[site] = random() % 3 ? first[site] : std::int32_t(random() % 5) - 1;
    weights[site] = float(1 + random() % 3);
  }
  double all = 0, in_first = 0, in_second = 0, in_both = 0;
  for (std::size_t a = 0; a < 50; ++a) {
    for (std::size_t b = 0; b < 50; ++b) {
      const auto together = [&](const Indices& of) { return of[a] == of[b] && of[a] != kNone; };
      const double pairs = weights[a] * weights[b];
      all += pairs;
      in_first += pairs * together(first);
      in_second += pairs * together(second);
      in_both += pairs * (together(first) && together(second));
    }
  }
  const double chance = in_first * in_second / all;
  const double expected = (in_both - chance) / ((in_first + in_second) / 2 - chance);
  CHECK(std::abs(agreement(first, second, weights) - expected) < 1e-12);
}
