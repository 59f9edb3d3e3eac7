#include "grid/describer.hpp"

namespace dynaclust {

using namespace constants;

Region Describer::describe(const Node& node, float* numbers) const {
  const Neuron& peak = grid_.neurons[node.peak];
  const double lump = node.variance / node.mass, inside = body(node), top = peak.input[band_];
  const double damping = std::sqrt(saturated(top / lump) * lump / top);
  const auto as_prominence = [&](double deviations) { return lg(0.25 + deviations * damping); };
  const Ellipsoid ellipsoid = shape(node);
  const Crossing outer = crossing(node, node.outer);

  const bool is_merged = node.main_split != kNone, has_parent = node.parent != kNone;
  const Node& split = is_merged ? shed_.nodes[node.main_split] : node;
  const Node& lesser = is_merged ? shed_.lesser_side(split) : node;
  const Crossing inner = is_merged ? crossing(lesser, split.inner) : Crossing{};
  const Node& parent = has_parent ? shed_.nodes[node.parent] : node;
  const Node& sibling =
      !has_parent ? node
                  : shed_.nodes[&shed_.nodes[parent.left] == &node ? parent.right : parent.left];

  const double density = mean(node, kDensity), own = mean(node, kOwn);
  const double absolute_own = own - log_volume_;
  const Point peak_at =
      offset(peak.centre, grid_.neurons[origin_[node.first_basin]].centre, per_unit_);
  const auto rise = [&](int step) { return mean(node, kRise + step); };
  write_numbers<Landscape::kOwnNumbers>(
      numbers,
      // The field.
      space_.dimensions == 1, space_.dimensions == 3, landscape_.inhibited, band_,
      // Size and height.
      lg(saturated(node.mass / lump, 20 * kAmpleCount)), lg(node.mass / setting_.mass),
      lg(saturated(top / lump)), lg(saturated(inside / lump)), lg(top / inside),
      deviation(mean(node, kSquare), density), lg(total(node, kArea)),
      lg(std::max(node.rows / node.mass, 1.0f)), std::sqrt(std::max(mean(node, kBorrowed), 0.0)),
      // The border.
      as_prominence(node.prominence), outer.saddle, outer.depth, outer.wall, outer.leak,
      outer.length, outer.drop,
      // What lies across it.
      has_parent, lg(sibling.mass / node.mass), lg(grid_.neurons[sibling.peak].input[band_] / top),
      as_prominence(parent.prominence), has_parent ? gain_of_split(parent) : 0,
      // The best way to split it.
      is_merged, as_prominence(node.inner_prominence), as_prominence(split.inner_prominence),
      lg(lesser.mass / node.mass), inner.saddle, inner.depth, inner.wall, inner.leak, inner.length,
      inner.drop, is_merged ? gain_of_split(split) : 0,
      // Its shape.
      ellipsoid.log_length, ellipsoid.log_width, ellipsoid.log_volume + lg(inside / node.mass),
      lg(0.1 + ellipsoid.distance(peak_at)),
      // How its density changes with the bandwidth.
      rise(0), rise(1), rise(2), rise(3), rise(4), rise(5), rise(6), rise(7),
      deviation(mean(node, kUneven), rise(5)), own - density,
      deviation(mean(node, kOwnSquare), own),
      // Its setting.
      absolute_own - setting_.own_density[0], absolute_own - setting_.own_density[2],
      absolute_own - setting_.background, setting_.coverage, setting_.blunter[landscape_.scale],
      setting_.sharper[landscape_.scale]);

  Point centre = peak.centre;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    centre[axis] += (ellipsoid.mean[axis] - peak_at[axis]) / per_unit_;
  }
  return {shed_.first_neuron[node.first_basin],
          shed_.first_neuron[node.last_basin],
          node.peak,
          kNone,
          centre,
          node.mass,
          static_cast<float>(ellipsoid.spread),
          static_cast<float>(node.prominence * damping),
          static_cast<float>(node.inner_prominence * damping),
          outer.depth,
          outer.leak,
          outer.wall + lg(inside) - log_volume_,
          outer.depth + lg(inside) - log_volume_};
}

}  // namespace dynaclust
