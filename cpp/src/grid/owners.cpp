#include "grid/owners.hpp"

namespace dynaclust {

NeuronOwners owners_of_neurons(const Sites& sites, const ScaleSpace& space,
                               const std::vector<std::int32_t>& owner_of_site,
                               const Runner& runner) {
  NeuronOwners owners(space.grids.size());
  Buffer<float> votes, votes_below;
  for (std::size_t number = space.grids.size(); number-- > 0; votes_below = std::move(votes)) {
    const Grid& grid = space.grids[number];
    owners[number].resize(grid.size());
    votes = Buffer<float>(grid.size());
    runner.parallel_blocks(grid.size(), 2 * kNeuronsPerTask, [&](auto begin, auto end) {
      for (std::size_t index = begin; index < end; ++index) {
        const Neuron& neuron = grid.neurons[index];
        std::int32_t leader = kNone;
        float lead = 0;
        // Boyer and Moore's vote for a majority.
        const auto vote = [&](std::int32_t owner, float mass) {
          if (owner == kNone) return;
          lead += owner == leader ? mass : -mass;
          leader = lead < 0 || leader == kNone ? owner : leader;
          lead = std::abs(lead);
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
        owners[number][index] = leader, votes[index] = lead;
      }
    });
  }
  return owners;
}

}  // namespace dynaclust
