#include "grid/owners.hpp"

namespace dynaclust {

NeuronOwners owners_of_neurons(const Sites& sites, const ScaleSpace& space,
                               const std::vector<std::int32_t>& owner_of_site) {
  NeuronOwners owners(space.grids.size());
  std::vector<float> votes, votes_below;
  for (std::size_t number = space.grids.size(); number-- > 0; votes.swap(votes_below)) {
    const std::vector<Neuron>& neurons = space.grids[number].neurons;
    owners[number].assign(neurons.size(), kNone);
    votes.assign(neurons.size(), 0);
    for (std::size_t index = 0; index < neurons.size(); ++index) {
      const Neuron& neuron = neurons[index];
      // Boyer and Moore's vote for a majority.
      const auto vote = [&, &leader = owners[number][index], &lead = votes[index]](
                            std::int32_t owner, float mass) {
        if (owner == kNone) return;
        lead += owner == leader ? mass : -mass;
        if (lead < 0 || leader == kNone) leader = owner, lead = -lead;
      };
      if (neuron.is_split()) {
        for (std::int32_t child = neuron.first_child; child < neuron.last_child; ++child) {
          vote(owners[number + 1][child], votes_below[child]);
        }
      } else {
        for (std::int32_t site = neuron.begin; site < neuron.end; ++site) {
          vote(owner_of_site[site], sites.all[site].mass);
        }
      }
    }
  }
  return owners;
}

}  // namespace dynaclust
