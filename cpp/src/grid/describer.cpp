#include "grid/describer.hpp"

#include "base/simd/quad.hpp"

namespace dynaclust {

using namespace constants;

void Describer::add(const Neuron& neuron, const Point& origin, Sums& sums) const {
  const float mass = neuron.mass, here = neuron.density[band_], volume = log_volume_;
  sums.moments.add(offset(neuron.centre, origin, per_unit_), mass);
  const Neuron* above[4]{&neuron};
  for (int up = 1; up < 4; ++up) {
    above[up] = &space_.grids[std::max(landscape_.grid() - up, 0)].neurons[above[up - 1]->parent];
  }
  // In the order of Sum.
  const Quad terms[]{{neuron.borrowed / neuron.input[0], neuron.input[band_],
                      1 / neuron.input[band_], here + volume},
                     {square(here + volume), neuron.own_density + volume,
                      neuron.own_square + volume * (2 * neuron.own_density + volume),
                      square(neuron.density[band_ + 2] - here)},
                     Quad{above[3]->density[band_], above[2]->density[band_],
                          above[1]->density[band_], above[1 - band_]->density[1 - band_]} -
                         here,
                     load_quad(neuron.density + band_ + 1) - here};
  for (int at = 0; at < kSums; at += 4) {
    store_quad(sums.of + at, load_quad(sums.of + at) + mass * terms[at / 4]);
  }
}

void Describer::sum_up(const std::vector<std::int32_t>& proposed) {
  const std::vector<Node>& nodes = shed_.nodes;
  // Each whole that holds a proposal is summed, since descriptions look across borders.
  for (std::int32_t node : proposed) {
    for (; node != kNone && summed_[node].origin == kNone; node = nodes[node].parent) {
      summed_[node].origin = nodes[node].peak;
    }
  }
  for (std::size_t node = nodes.size(); node-- > 0;) {
    if (nodes[node].parent != kNone) summed_[node].origin = summed_[nodes[node].parent].origin;
  }
  std::int32_t count = 0;
  for (Summed& node : summed_) node.place = count, count += node.origin != kNone;
  sums_.resize(count);
  for (std::int32_t index = 0; index < grid_.size(); ++index) {
    const auto [place, origin] = summed_[shed_.basin_of[index]];
    if (origin != kNone) add(grid_.neurons[index], grid_.neurons[origin].centre, sums_[place]);
  }
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (summed_[node].origin == kNone || nodes[node].parent == kNone) continue;
    const Sums& part = sums_[summed_[node].place];
    Sums& whole = sums_[summed_[nodes[node].parent].place];
    whole.moments += part.moments;
    for (int sum = 0; sum < kSums; ++sum) whole.of[sum] += part.of[sum];
  }
}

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
  const Point peak_at = offset(peak.centre, grid_.neurons[summed(node).origin].centre, per_unit_);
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
  return {node.begin,
          node.begin + node.size,
          node.peak,
          peak.middle_site(),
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
