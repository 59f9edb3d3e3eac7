// From chosen regions to a cluster, or noise, for each site.
#pragma once

#include "grid/choice.hpp"
#include "grid/moments.hpp"
#include "grid/networks.hpp"
#include "grid/owners.hpp"

namespace dynaclust {

// A chosen region, measured on the sites that it took. Its core is the denser half or so.
struct Cluster {
  static constexpr int kNumbers = 18;

  Proposal proposal;
  int scale = 0;  // The bandwidth that suits it best.
  double mass = 0;
  float core_density = 0, core_own_density = 0;
  float significance = 0;  // Of its core over its border, in standard deviations.
  bool is_level_with_background = false;
  Point origin{};
  double per_unit = 1;  // Of its ellipsoids, which lie about `origin`.
  Ellipsoid whole = {}, core = {};
  float numbers[kNumbers]{};
};

struct Membership {
  std::int32_t cluster;  // Its own or, for noise, the nearest.
  std::int32_t rival;    // The cluster that pulls next hardest, if any is near.
  float rival_share;     // Of the pull of both.
  float density;         // Its log, at the cluster's bandwidth.
  float own_scale;
  bool is_noise;
};

// Describes each site against its cluster and a rival, for the network that chooses among them.
class Members {
 public:
  static constexpr int kSiteNumbers = Cluster::kNumbers + 23;
  static constexpr int kConfidenceNumbers = Cluster::kNumbers + 2;

  Members(const Sites& sites, const ScaleSpace& space, const Setting& setting, Choice choice,
          const Runner& runner);

  // Before the network has spoken.
  Membership describe(std::size_t site, float* numbers) const;
  std::vector<Membership> decide(const Network& network, const Runner& runner) const;
  // `kept` is the mass that the cluster has in the end.
  void describe_cluster(std::size_t cluster, double kept, float* numbers) const;

  const std::vector<Cluster>& clusters() const { return clusters_; }

 private:
  struct Place {
    std::int32_t grid, neuron;
  };
  const Neuron& at(Place place) const { return space_.grids[place.grid].neurons[place.neuron]; }
  // The site's neuron on this grid, or on the finest that has it.
  Place raised(Place place, int grid) const;
  float density(std::size_t site, int scale) const;
  std::int32_t nearest_owner(std::size_t site) const;
  void measure(Cluster& cluster, std::int32_t number) const;

  const Sites& sites_;
  const ScaleSpace& space_;
  const Setting& setting_;
  std::vector<std::int32_t> owner_;
  NeuronOwners neuron_owners_;
  std::vector<Place> finest_;  // For each site.
  std::vector<Cluster> clusters_;
  float unowned_share_ = 0;
};

}  // namespace dynaclust
