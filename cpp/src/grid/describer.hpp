// The numbers of a region, taken alone.
#pragma once

#include "grid/moments.hpp"
#include "grid/proposals.hpp"
#include "grid/watershed.hpp"

namespace dynaclust {

// Describes the nodes of one watershed, from sums over their neurons.
class Describer {
 public:
  using Node = Watershed::Node;

  Describer(const ScaleSpace& space, const Setting& setting, const Landscape& landscape,
            const Watershed& shed, const std::vector<std::int32_t>& proposed)
      : space_(space),
        setting_(setting),
        landscape_(landscape),
        shed_(shed),
        grid_(space.grids[landscape.grid()]),
        band_(landscape.scale % kBands),
        per_unit_(space.cells_per_unit(landscape.grid())),
        log_volume_(space.log_volume(landscape.scale)),
        summed_(shed.nodes.size(), {kNone, kNone}) {
    sum_up(proposed);
  }

  Region describe(const Node& node, float* numbers) const;

 private:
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
    kRise,  // To the scales -6, -4, -2, -1, 1, 2, 3 and 4 from its own.
    kSums = kRise + 8
  };

  struct Sums {
    Moments moments;
    float of[kSums]{};
  };
  // Where a node's sums are, if any proposal needs them, and the neuron that its moments lie about.
  struct Summed {
    std::int32_t place, origin;
  };

  void sum_up(const std::vector<std::int32_t>& proposed);
  void add(const Neuron& neuron, const Point& origin, Sums& sums) const;
  const Summed& summed(const Node& node) const { return summed_[&node - shed_.nodes.data()]; }
  double total(const Node& node, int sum) const { return sums_[summed(node).place].of[sum]; }
  double mean(const Node& node, int sum) const { return total(node, sum) / node.mass; }
  double deviation(double mean_square, double mean) const {
    return std::sqrt(std::max(mean_square - square(mean), 0.0));
  }
  // The typical input within the node.
  double body(const Node& node) const {
    return two_to(mean(node, kDensity)) + (1 - constants::kCountFloor) * node.variance / node.mass;
  }
  Ellipsoid shape(const Node& node) const {
    return {sums_[summed(node).place].moments, 1.0 / 24, space_.dimensions};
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
  std::vector<Summed> summed_;
  std::vector<Sums> sums_;
};

}  // namespace dynaclust
