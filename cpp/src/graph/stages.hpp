// The stages after ignition, and the plain data that passes between them.
#pragma once

#include <array>
#include <vector>

#include "base/network.hpp"
#include "centres.hpp"
#include "dynaclust/graph/field.hpp"
#include "heuristics.hpp"
#include "landscape.hpp"

namespace dynaclust::graph {

// What every stage reads.
struct Scene {
  const Sites& sites;
  const Settings& settings;
  const Runner& runner;
  const Landscape& land;
  const Synapses& synapses;
  Synapses strong;
  std::vector<float> smooth_log_reach;

  bool is_large() const { return synapses.size() > kManySites; }
  // The links along which regions compete.
  const Synapses& rivalry() const { return is_large() ? strong : synapses; }
  // Whether so many sites, of this mass, may be a cluster.
  bool is_enough(double count, double mass) const;
};

// Nested regions: the basins are the first nodes, and each merge makes another. Basins that no
// path of links joins are in separate trees.
struct Proposals {
  Regions basins;
  std::vector<std::array<std::int32_t, 2>> merges;

  std::size_t nodes() const { return basins.count + merges.size(); }
};

// As inhibition falls, the regions that excite each other most merge, and their borders settle.
Proposals propose(const Scene& scene, Regions basins, double density_power, bool settled);

// The boundary that one merge removes. The side with fewer sites comes first.
struct Boundary {
  std::array<std::int32_t, 2> nodes;
  std::array<std::int32_t, 2> basins;  // The pair across it that is most strongly linked.
  std::array<double, 2> sites, masses;
  float significance;  // Of the first side's girth over the weight across, as Poisson counts.
  bool is_void;        // No chance gap is as wide, for the spacing on both sides.
};

struct Description {
  static constexpr std::size_t kNumbers = 56, kOfPlaces = 13;
  std::vector<Boundary> boundaries;
  std::vector<float> numbers;  // A row for each, with no units.
};

Description describe(const Scene& scene, const Proposals& proposals);

struct Choice {
  // One for each boundary. Its time is the boundary's strength: the log odds, in bits, that two
  // rows across it are of different kinds, less those at which it just stands. They rise.
  std::vector<Join> joins;
  double gain = 0;      // In the pairs of rows that are right, over leaving them all together.
  double together = 0;  // The share of all pairs that are in one cluster.
};

// An affinity is the chance that two rows across a boundary are of one kind.
Choice choose(const Scene& scene, const Proposals& proposals,
              const std::vector<Boundary>& boundaries, const std::vector<float>& affinities,
              double stands);

// Fills in each site's horizon.
void find_noise(const Scene& scene, const std::vector<Join>& joins, const Network& network,
                Field& field);

// Completes the joins into one tree, and ranks and rates its basins.
void build_tree(const Scene& scene, const std::vector<Join>& joins, const Network& confidence,
                Field& field);

// What the joins below this strength make of the basins.
Regions joined_below(std::size_t basins, const std::vector<Join>& joins, float strength);

// The network's first output for each row of numbers.
std::vector<float> log_odds(const Network& network, const std::vector<float>& numbers,
                            std::size_t width, const Runner& runner);

}  // namespace dynaclust::graph
