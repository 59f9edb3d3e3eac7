#include "dynaclust/graph/neighbour_graph.hpp"

#include <algorithm>
#include <numeric>

#include "dynaclust/errors.hpp"

namespace dynaclust {
namespace {

constexpr std::size_t kBlock = 1024;

// For each entry of the lists: the overlap, negated if the neighbour does not list the site back.
std::vector<float> signed_overlaps(const NeighbourLists& lists, std::size_t count,
                                   const Runner& runner) {
  std::vector<float> overlaps(lists.sites * count);
  std::vector<std::vector<std::uint16_t>> marks(runner.threads());
  // One sum over a neighbour's list both counts the shared sites and finds the site itself.
  constexpr std::uint16_t kSelf = 1 << 15;
  require(count < kSelf, "too many neighbours: ", count);
  runner.parallel_blocks(lists.sites, kBlock, [&](std::size_t begin, std::size_t end) {
    auto& mark = marks[Runner::worker()];
    mark.resize(lists.sites);
    for (std::size_t site = begin; site < end; ++site) {
      const auto own = lists.nearest(site, count);
      for (const std::int32_t other : own) {
        mark[other] = 1;
        __builtin_prefetch(lists.indices.data() + other * lists.width);
      }
      mark[site] = kSelf + 1;
      for (std::size_t rank = 0; rank < own.size(); ++rank) {
        const auto theirs = lists.nearest(own[rank], count);
        std::uint32_t sum = 1;
        for (const std::int32_t other : theirs) sum += mark[other];
        const auto shared = static_cast<float>(sum % kSelf);
        const float overlap =
            shared / (static_cast<float>(own.size() + theirs.size() + 2) - shared);
        overlaps[site * count + rank] = sum >= kSelf ? overlap : -overlap;
      }
      for (const std::int32_t other : own) mark[other] = 0;
      mark[site] = 0;
    }
  });
  return overlaps;
}

}  // namespace

void check_lists(const NeighbourLists& lists) {
  require(lists.indices.size() == lists.sites * lists.width, "the neighbour lists are ragged");
  for (std::size_t site = 0; site < lists.sites; ++site) {
    for (const std::int32_t other : lists.nearest(site, lists.width)) {
      const auto index = static_cast<std::size_t>(other);
      if (index < lists.sites && index != site) continue;
      require(false, "site ", site, " cannot have the neighbour ", other);
    }
  }
}

NeighbourGraph link_neighbours(const NeighbourLists& lists, std::size_t count,
                               const Runner& runner) {
  check_lists(lists);
  count = std::min(count, lists.width);
  const std::vector<float> overlaps = signed_overlaps(lists, count, runner);
  const auto for_each_entry = [&](const auto& visit) {
    for (std::size_t site = 0; site < lists.sites; ++site) {
      if (site % kBlock == 0) runner.poll();
      const auto own = lists.nearest(site, count);
      for (std::size_t rank = 0; rank < own.size(); ++rank) {
        visit(site, rank, own[rank], overlaps[site * count + rank]);
      }
    }
  };

  NeighbourGraph graph;
  graph.offsets.assign(lists.sites + 1, 0);
  std::vector<std::size_t> next(lists.sites);
  for_each_entry([&](std::size_t site, std::size_t, std::int32_t other, float overlap) {
    ++next[site];
    ++graph.offsets[site + 1];
    graph.offsets[other + 1] += overlap < 0;
  });
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  for (std::size_t site = 0; site < lists.sites; ++site) next[site] += graph.offsets[site];

  graph.targets.resize(graph.offsets.back());
  runner.poll();
  graph.overlaps.resize(graph.offsets.back());
  for_each_entry([&](std::size_t site, std::size_t rank, std::int32_t other, float overlap) {
    graph.targets[graph.offsets[site] + rank] = other;
    graph.overlaps[graph.offsets[site] + rank] = std::max(overlap, -overlap);
    if (overlap > 0) return;
    graph.targets[next[other]] = static_cast<std::int32_t>(site);
    graph.overlaps[next[other]++] = -overlap;
  });
  return graph;
}

}  // namespace dynaclust
