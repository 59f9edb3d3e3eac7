// What lies around one site after another. Sites in order mostly share their neurons, so what was
// found for one is kept for the next.
#pragma once

#include "grid/owners.hpp"

namespace dynaclust {

struct Place {
  std::int32_t grid, neuron;
};

// For each site, the finest neuron that holds it.
Buffer<Place> finest_places(const ScaleSpace& space, const Runner& runner);

class alignas(64) Walker {
 public:
  Walker(const ScaleSpace& space, const NeuronOwners& owners)
      : space_(space), owners_(owners), path_(space.grids.size()) {}

  void go_to(Place finest);

  int finest_grid() const { return finest_; }
  const Neuron& on(int grid) const { return *path_[grid].neuron; }
  // The log density at the site's neuron.
  float density(int scale) const {
    scale = std::max(scale, 0);
    return scale / kBands <= finest_ ? on(scale / kBands).density[scale % kBands]
                                     : space_.density_within(on(finest_), scale);
  }
  // The owner of the nearest neuron that has one.
  std::int32_t nearest_owner(const Point& point);

  // The blur again, now at a point and for each cluster apart.
  struct Pulls {
    float total, own, rivals;
    std::int32_t rival;  // Whose neuron pulls hardest, if any.
  };
  Pulls pulls(const Point& point, int scale, std::int32_t owner);

 private:
  struct Step {
    const Neuron* neuron = nullptr;
    std::int32_t index = kNone;
    bool is_listed = false;
    std::vector<std::int32_t> owned;  // The neurons around it that have an owner.
  };
  // The neurons around one, four at a time, in cells from it.
  struct Four {
    float place[kMostColumns][4], mass[4], own[4], rivals[4];
    std::int32_t owner[4];
  };
  void gather(int grid, std::int32_t owner);

  const ScaleSpace& space_;
  const NeuronOwners& owners_;
  std::vector<Step> path_;
  int finest_ = kNone;
  std::vector<Four> around_;
  int fours_ = 0;
  std::pair<const Neuron*, std::int32_t> gathered_for_{};  // And for which owner.
};

}  // namespace dynaclust
