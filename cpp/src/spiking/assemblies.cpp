#include <cstring>
#include <numeric>

#include "base/polling.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/spiking/network.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust::spiking {
namespace {

struct Link {
  float pulse;
  std::int32_t source, target;
};

// A stable radix sort: floats that are not negative order as their bits do.
void sort_strongest_first(std::vector<Link>& links, const Runner& runner) {
  constexpr unsigned kBits = 11, kBuckets = 1 << kBits;
  std::vector<Link> sorted(links.size());
  for (unsigned shift = 0; shift < 32; shift += kBits, links.swap(sorted)) {
    const auto digit = [&](const Link& link) {
      std::uint32_t bits;
      std::memcpy(&bits, &link.pulse, sizeof bits);
      return (~bits >> shift) % kBuckets;
    };
    std::vector<std::size_t> places(kBuckets + 1);
    for (const Link& link : links) ++places[digit(link) + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    for_each_polling(links.size(), runner,
                     [&](std::size_t k) { sorted[places[digit(links[k])]++] = links[k]; });
  }
}

}  // namespace

std::vector<std::int32_t> linked_assemblies(const SparseNetwork& network,
                                            Span<const std::int32_t> volleys,
                                            const LeastMass& least, const Runner& runner) {
  require(volleys.size() == network.size(), "there must be a volley for each neuron");
  const auto n = static_cast<std::int32_t>(network.size());
  UnionFind sets(n);
  std::vector<std::int32_t> names(n);
  for_each_polling(n, runner, [&](std::int32_t source) {
    std::int32_t root = sets.find(source);
    network.for_each_link(source, [&](std::int32_t target, float pulse) {
      if (volleys[target] == volleys[source] && pulse > 0 && sets.find(target) != root) {
        root = sets.join(root, target);
      }
    });
  });

  std::vector<double> masses(n);
  for (std::int32_t i = 0; i < n; ++i) masses[names[i] = sets.find(i)] += network.mass(i);
  std::vector<char> anchored(n);
  for (std::int32_t i = 0; i < n; ++i) anchored[i] = masses[names[i]] >= least.volley;

  std::vector<Link> links;
  for_each_polling(n, runner, [&](std::int32_t source) {
    if (anchored[source]) return;
    network.for_each_link(source, [&](std::int32_t target, float pulse) {
      if (names[target] != names[source]) links.push_back({pulse, source, target});
    });
  });
  sort_strongest_first(links, runner);
  for_each_polling(links.size(), runner, [&](std::size_t k) {
    const Link& link = links[k];
    const std::int32_t one = sets.find(link.source), other = sets.find(link.target);
    if (one == other || (anchored[one] && anchored[other])) return;
    const double mass = masses[one] + masses[other];
    const std::int32_t root = sets.join(one, other);
    anchored[root] = anchored[one] || anchored[other] || mass >= least.gathered;
    masses[root] = mass;
  });
  for (std::int32_t i = 0; i < n; ++i) names[i] = sets.find(i);
  return names;
}

}  // namespace dynaclust::spiking
