// An even cell has no neurons on finer grids. It lends its mass to those near it, so that they see
// no false edge.
#pragma once

#include "grid/scale_space.hpp"

namespace dynaclust {

class Lenders {
 public:
  void lend(const ScaleSpace& space, const Grid& coarse, std::vector<Neuron>& fine) {
    const double per_unit = space.cells_per_unit(static_cast<int>(space.grids.size()));
    if (near_.empty() && std::none_of(coarse.neurons.begin(), coarse.neurons.end(),
                                      [](const Neuron& neuron) { return neuron.is_even; })) {
      return;
    }
    first_.resize(coarse.neurons.size() + 1);
    std::vector<Lender> near, candidates;
    std::vector<std::size_t> first{0};
    // The kernel as a product of parabolas with its variance, whose half width this is in cells.
    const double width = std::sqrt(5.0) * bandwidth_in_cells(space.dimensions);
    const double volumes[kBands]{space.kernel_volume(),
                                 space.kernel_volume() / std::sqrt(1 << space.dimensions)};
    for (std::size_t index = 0; index < coarse.neurons.size(); ++index) {
      const Neuron& parent = coarse.neurons[index];
      if (!parent.is_split()) continue;
      candidates.assign(near_.begin() + first_[index], near_.begin() + first_[index + 1]);
      for (auto link = coarse.first_link[index]; link < coarse.first_link[index + 1]; ++link) {
        const Neuron& other = coarse.neurons[coarse.linked[link]];
        if (other.is_even) candidates.push_back({&other, 1});
      }
      for (std::int32_t child = parent.first_child; child < parent.last_child; ++child) {
        Neuron& neuron = fine[child];
        for (const auto& [lender, half_side] : candidates) {
          float shares[kBands]{1, 1};
          for (int axis = 0; axis < space.dimensions && shares[0] > 0; ++axis) {
            const double away = (lender->centre[axis] - neuron.centre[axis]) * per_unit;
            for (int band = 0; band < kBands; ++band) {
              const double per_width = (band ? std::sqrt(2.0) : 1) / width;
              shares[band] *=
                  (below((away + half_side) * per_width) - below((away - half_side) * per_width)) /
                  (2 * half_side);
            }
          }
          if (shares[0] <= 0) continue;
          for (int band = 0; band < kBands; ++band) {
            neuron.input[band] += static_cast<float>(lender->mass * shares[band] * volumes[band]);
          }
          near.push_back({lender, 2 * half_side});
        }
        neuron.borrowed = neuron.input[0];
        first.push_back(near.size());
      }
    }
    near_ = std::move(near), first_ = std::move(first);
  }

 private:
  struct Lender {
    const Neuron* neuron;
    float half_side;  // In the cells of the grid that is being made.
  };

  // The share of a parabola over [-1, 1] that lies below a place.
  static float below(double place) {
    const float x = std::clamp(static_cast<float>(place), -1.0f, 1.0f);
    return 0.5f + x * (0.75f - 0.25f * x * x);
  }

  std::vector<Lender> near_;  // For each neuron of the last grid in turn.
  std::vector<std::size_t> first_;
};

}  // namespace dynaclust
