// The stages of a fit, from rows to a cluster for each site. Training looks in between them.
#pragma once

#include "dynaclust/grid/fit.hpp"
#include "grid/membership.hpp"
#include "grid/networks.hpp"
#include "grid/seams.hpp"

namespace dynaclust {

struct Proposed {
  Sites sites;
  ScaleSpace space;
  Setting setting;
  std::optional<int> only_scale;  // The user's bandwidth.
  Landscapes landscapes;
};

Proposed read_and_propose(const std::function<void(Survey&)>& read_rows, double bandwidth,
                          const Runner& runner);

// Judges the regions and chooses among them.
Members choose(Proposed& proposed, const Networks& networks, const GridOptions& options,
               const Runner& runner);

// The clusters with their members settled, and the seams between them.
class Settled {
 public:
  static constexpr int kVerdictNumbers = Cluster::kNumbers + 5;

  Settled(const Proposed& proposed, const Members& members, const Networks& networks,
          const Runner& runner);

  void describe_seam(const Seam& seam, float* numbers) const;
  void unite_pieces();
  // Each cluster's numbers, in turn.
  std::vector<float> describe_clusters() const;
  // Gives each cluster its confidence and, if `may_be_noise`, may find that it is a patch of noise.
  void give_verdicts(const Network& network, bool may_be_noise);

  std::vector<Cluster> clusters;
  Memberships memberships;
  std::vector<Seam> seams;

 private:
  const ScaleSpace& space_;
  NeuronOwners owners_;  // By the clusters as they were chosen.
};

}  // namespace dynaclust
