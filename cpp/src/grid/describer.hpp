// The numbers of a region, taken alone.
#pragma once

#include "grid/moments.hpp"
#include "grid/proposals.hpp"
#include "grid/watershed.hpp"

namespace dynaclust {

// Describes the nodes of one watershed, from running sums over its basins.
class Describer {
 public:
  using Node = Watershed::Node;

  Describer(const ScaleSpace& space, const Setting& setting, const Landscape& landscape,
            const Watershed& shed, const std::vector<char>& proposed)
      : space_(space),
        setting_(setting),
        landscape_(landscape),
        shed_(shed),
        grid_(space.grids[landscape.grid()]),
        band_(landscape.scale % kBands),
        per_unit_(space.cells_per_unit(landscape.grid())),
        log_volume_(space.log_volume(landscape.scale)),
        place_(shed.basins.size() + 1),
        origin_(shed.basins.size()) {
    running_.emplace_back();
    for (std::size_t index = shed.nodes.size(); index-- > 0;) {
      const Node& root = shed.nodes[index];
      if (root.parent != kNone || !proposed[index]) continue;
      for (std::int32_t basin = root.first_basin; basin < root.last_basin; ++basin) {
        place_[basin] = static_cast<std::int32_t>(running_.size()) - 1;
        origin_[basin] = root.peak;
        Sums sums = running_.back();
        for (std::int32_t at = shed.first_neuron[basin]; at < shed.first_neuron[basin + 1]; ++at) {
          add(grid_.neurons[shed.neurons[at]], grid_.neurons[root.peak].centre, sums);
        }
        running_.push_back(sums);
      }
    }
  }

  Region describe(const Node& node, float* numbers) const;

 private:
  // The scales, counted from a region's own, at which its density is compared.
  static constexpr int kSteps[]{-6, -4, -2, -1, 1, 2, 3, 4};
  static constexpr int kStepCount = std::size(kSteps);

  // Sums over neurons, weighted by mass. Densities are logs of the mass under the kernel.
  enum Sum {
    kBorrowed,
    kInput,
    kArea,
    kDensity,
    kSquare,
    kOwn,
    kOwnSquare,
    kUneven,
    kRise,
    kSums = kRise + kStepCount
  };

  struct Sums {
    Moments moments;
    double of[kSums]{};
  };

  void add(const Neuron& neuron, const Point& origin, Sums& sums) const {
    const double mass = neuron.mass;
    const float here = neuron.density[band_], volume = log_volume_;
    sums.moments.add(offset(neuron.centre, origin, per_unit_), mass);
    sums.of[kBorrowed] += mass * neuron.borrowed / neuron.input[0];
    sums.of[kInput] += mass * neuron.input[band_];
    sums.of[kArea] += neuron.mass / neuron.input[band_];
    sums.of[kDensity] += mass * (here + volume);
    sums.of[kSquare] += mass * square(here + volume);
    sums.of[kOwn] += mass * (neuron.own_density + volume);
    sums.of[kOwnSquare] +=
        mass * (neuron.own_square + double{volume} * (2 * neuron.own_density + volume));
    sums.of[kUneven] += mass * square(neuron.density[band_ + 2] - here);
    const Neuron* above[4]{&neuron};
    for (int up = 1, number = landscape_.grid(); up < 4; ++up) {
      above[up] = number ? &space_.grids[--number].neurons[above[up - 1]->parent] : above[up - 1];
    }
    for (int step = 0; step < kStepCount; ++step) {
      const int at = band_ + kSteps[step];
      const float there = at >= 0 ? neuron.density[at] : above[(1 - at) / 2]->density[at & 1];
      sums.of[kRise + step] += mass * (there - here);
    }
  }

  const Sums& before(const Node& node) const { return running_[place_[node.first_basin]]; }
  const Sums& after(const Node& node) const { return running_[place_[node.last_basin - 1] + 1]; }
  double total(const Node& node, int sum) const {
    return after(node).of[sum] - before(node).of[sum];
  }
  double mean(const Node& node, int sum) const { return total(node, sum) / node.mass; }
  double deviation(double mean_square, double mean) const {
    return std::sqrt(std::max(mean_square - square(mean), 0.0));
  }
  // The typical input within the node.
  double body(const Node& node) const {
    return two_to(mean(node, kDensity)) + (1 - constants::kCountFloor) * node.variance / node.mass;
  }
  Ellipsoid shape(const Node& node) const {
    return {after(node).moments - before(node).moments, 1.0 / 24, space_.dimensions};
  }
  // How much better two Gaussians fit the node's sides than one fits it, in bits for each row.
  double gain_of_split(const Node& node) const {
    double gain = shape(node).log_volume;
    for (const Node* side : {&shed_.nodes[node.left], &shed_.nodes[node.right]}) {
      gain -= side->mass / node.mass * (shape(*side).log_volume - lg(side->mass / node.mass));
    }
    return gain;
  }

  // A border, as seen from the node on one side of it.
  struct Crossing {
    float saddle = 0, depth = 0, wall = 0, leak = 0, length = 0, drop = 0;
  };
  Crossing crossing(const Node& side, const Border& border) const {
    const double inside = body(side), lump = side.variance / side.mass;
    const double wall = border.input / (border.flow + 1e-20), least = 0.01 * inside;
    const double top = grid_.neurons[side.peak].input[band_];
    return {
        lg(border.saddle / top + 0.01),
        lg((border.saddle + least) / inside),
        lg((wall + least) / inside),
        lg(border.flow / std::max(total(side, kInput), 1e-20) + 1e-4),
        lg(border.flow / square(inside) + 1e-3),
        static_cast<float>((1 - std::sqrt(wall / inside)) * std::sqrt(saturated(inside / lump)))};
  }

  const ScaleSpace& space_;
  const Setting& setting_;
  const Landscape& landscape_;
  const Watershed& shed_;
  const Grid& grid_;
  const int band_;
  const double per_unit_;
  const float log_volume_;
  std::vector<Sums> running_;
  std::vector<std::int32_t> place_, origin_;  // For each basin: in `running_`, and of its moments.
};

}  // namespace dynaclust
