// From chosen regions to a cluster, or noise, for each site.
#pragma once

#include "base/network.hpp"
#include "grid/clusters.hpp"
#include "grid/walker.hpp"

namespace dynaclust {

// Describes each site against its cluster and a rival, for the network that chooses among them.
class Members {
 public:
  static constexpr int kNumbers = Cluster::kNumbers + 23;

  Members(const Sites& sites, const ScaleSpace& space, const Setting& setting, Choice choice,
          const Runner& runner);

  Walker walker() const { return {space_, neuron_owners_}; }
  // Before the network has spoken.
  Membership describe(std::size_t site, Walker& walker, float* numbers) const;
  // At a bandwidth that the user set, whatever lies outside the hotspots is noise too.
  Memberships decide(const Network& network, std::optional<int> only_scale,
                     const Runner& runner) const;

  const std::vector<Cluster>& clusters() const { return clusters_; }

 private:
  void measure(Cluster& cluster, std::int32_t number, Walker& walker) const;

  const Sites& sites_;
  const ScaleSpace& space_;
  const Setting& setting_;
  std::vector<std::int32_t> owner_;
  NeuronOwners neuron_owners_;
  Buffer<Place> finest_;  // For each site.
  std::vector<Cluster> clusters_;
  float unowned_share_ = 0;
};

}  // namespace dynaclust
