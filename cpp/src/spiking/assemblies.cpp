#include <algorithm>
#include <tuple>

#include "dynaclust/errors.hpp"
#include "dynaclust/spiking_network.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust::spiking {
namespace {

constexpr std::int32_t kPollEvery = 1 << 14;

struct Link {
  float pulse;
  std::int32_t source, target;
};

}  // namespace

std::vector<std::int32_t> linked_assemblies(const SparseNetwork& network,
                                            Span<const std::int32_t> volleys, double least_mass,
                                            const Runner& runner) {
  require(volleys.size() == network.size(), "there must be a volley for each neuron");
  const auto n = static_cast<std::int32_t>(network.size());
  UnionFind sets(n);
  std::vector<std::int32_t> names(n);
  for (std::int32_t source = 0; source < n; ++source) {
    if (source % kPollEvery == 0) runner.poll();
    std::int32_t root = sets.find(source);
    network.for_each_link(source, [&](std::int32_t target, float pulse) {
      if (volleys[target] == volleys[source] && pulse > 0 && sets.find(target) != root) {
        root = sets.join(root, target);
      }
    });
  }

  std::vector<double> masses(n);
  for (std::int32_t i = 0; i < n; ++i) masses[names[i] = sets.find(i)] += network.mass(i);
  std::vector<char> anchored(n);
  for (std::int32_t i = 0; i < n; ++i) anchored[i] = masses[names[i]] >= least_mass;

  // Light assemblies may gather on the way, but that never makes an anchor of them.
  std::vector<Link> links;
  for (std::int32_t source = 0; source < n; ++source) {
    if (source % kPollEvery == 0) runner.poll();
    if (anchored[source]) continue;
    network.for_each_link(source, [&](std::int32_t target, float pulse) {
      if (names[target] != names[source]) links.push_back({pulse, source, target});
    });
  }
  std::size_t comparisons = 0;
  std::sort(links.begin(), links.end(), [&](const Link& one, const Link& other) {
    if (++comparisons % (16 * kPollEvery) == 0) runner.poll();
    return std::tie(other.pulse, one.source, one.target) <
           std::tie(one.pulse, other.source, other.target);
  });
  for (const Link& link : links) {
    const std::int32_t one = sets.find(link.source), other = sets.find(link.target);
    if (anchored[one] && anchored[other]) continue;
    const bool either = anchored[one] || anchored[other];
    anchored[sets.join(one, other)] = either;
  }
  for (std::int32_t i = 0; i < n; ++i) names[i] = sets.find(i);
  return names;
}

}  // namespace dynaclust::spiking
