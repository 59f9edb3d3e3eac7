#include "grid/scale_space.hpp"

#include "grid/lenders.hpp"
#include "grid/links.hpp"

namespace dynaclust {
namespace {

using namespace constants;

Neuron neuron_of(const Sites& sites, std::int32_t begin, std::int32_t end, std::int32_t parent,
                 int depth) {
  const Point& first = sites.all[begin].point;
  Point moment{};
  double mass = 0, variance = 0, rows = 0;
  int finest = WeighedSite::kExact;
  for (std::int32_t index = begin; index < end; ++index) {
    const WeighedSite& site = sites.all[index];
    for (int axis = 0; axis < kMostColumns; ++axis) {
      moment[axis] += site.mass * (site.point[axis] - first[axis]);
    }
    mass += site.mass;
    variance += site.variance;
    rows += site.rows;
    finest = std::min<int>(finest, site.depth);
  }
  Neuron neuron{};
  for (int axis = 0; axis < kMostColumns; ++axis) {
    neuron.centre[axis] = first[axis] + moment[axis] / mass;
  }
  neuron.begin = begin, neuron.end = end, neuron.parent = parent;
  neuron.mass = static_cast<float>(mass), neuron.variance = static_cast<float>(variance);
  neuron.rows = static_cast<float>(rows);
  neuron.is_even = finest <= depth;
  return neuron;
}

// Makes the next grid's neurons.
std::vector<Neuron> split_cells(const Sites& sites, const ScaleSpace& space, Grid& grid) {
  const int depth = space.first_depth + static_cast<int>(space.grids.size());
  const double side = std::ldexp(1.0, -depth);
  std::vector<Neuron> children;
  children.reserve(std::min(sites.all.size(), grid.neurons.size() << space.dimensions));
  for (std::int32_t index = 0; index < static_cast<std::int32_t>(grid.neurons.size()); ++index) {
    Neuron& parent = grid.neurons[index];
    parent.first_child = static_cast<std::int32_t>(children.size());
    if (!parent.is_even && parent.neighbours(0) >= kNeighboursToSplit) {
      for (std::int32_t begin = parent.begin, end; begin < parent.end; begin = end) {
        for (end = begin + 1; end < parent.end && sites.all[end].parting > depth;) ++end;
        children.push_back(neuron_of(sites, begin, end, index, depth));
      }
    }
    parent.last_child = static_cast<std::int32_t>(children.size());
    double farthest = 0;
    for (std::int32_t child = parent.first_child; child < parent.last_child; ++child) {
      if (parent.heaviest_child == kNone ||
          children[child].mass > children[parent.heaviest_child].mass) {
        parent.heaviest_child = child;
      }
      farthest = std::max(farthest, squared_distance(children[child].centre, parent.centre));
    }
    parent.reach = static_cast<float>(std::sqrt(farthest) / side);
  }
  return children;
}

// Equation 3.3: the data's distribution, blurred.
void blur(ScaleSpace& space, std::size_t begin, std::size_t end) {
  Grid& grid = space.grids.back();
  const int first_scale = space.scales() - kBands;
  for (std::size_t index = begin; index < end; ++index) {
    Neuron& neuron = grid.neurons[index];
    const Neuron* const parent =
        first_scale > 0 ? &space.grids.end()[-2].neurons[neuron.parent] : nullptr;
    float input[kBands], variance[kBands];
    for (int band = 0; band < kBands; ++band) {
      // What it borrowed is there already, in observations.
      input[band] = neuron.input[band] + neuron.mass;
      variance[band] = neuron.input[band] + neuron.variance;
    }
    for (std::size_t link = grid.first_link[index]; link < grid.first_link[index + 1]; ++link) {
      const Neuron& other = grid.neurons[grid.linked[link]];
      for (int band = 0; band < kBands; ++band) {
        input[band] += kKernel.weight[band][grid.length[link]] * other.mass;
        variance[band] += kKernel.weight[band][grid.length[link]] * other.variance;
      }
    }
    float before = parent ? parent->neighbours(1) : 0;
    if (parent) {
      neuron.own_density = parent->own_density, neuron.own_scale = parent->own_scale;
      neuron.own_is_settled = parent->own_is_settled;
    }
    for (int band = 0; band < kBands; ++band) {
      neuron.input[band] = input[band];
      const float lump = neuron.lump[band] = variance[band] / input[band];
      const float count = neuron.neighbours(band), scale = float(first_scale + band);
      neuron.density[band] = lg((count + kCountFloor) * lump) - space.log_volume(scale);
      if (neuron.own_is_settled) continue;
      neuron.own_density = neuron.density[band], neuron.own_scale = scale;
      neuron.own_is_settled = count < kOwnNeighbours;
      if (neuron.own_is_settled && before >= kOwnNeighbours) {
        const float low = lg(count + kCountFloor), wanted = lg(kOwnNeighbours + kCountFloor);
        neuron.own_scale -= (wanted - low) / (lg(before + kCountFloor) - low + 1e-3f);
        neuron.own_density = wanted + lg(lump) - space.log_volume(neuron.own_scale);
      }
      before = count;
    }
  }
}

// Gives each neuron the means over its children.
void gather_upwards(ScaleSpace& space, int number, std::size_t begin, std::size_t end) {
  for (std::size_t index = begin; index < end; ++index) {
    Neuron& neuron = space.grids[number].neurons[index];
    if (!neuron.is_split()) {
      for (int finer = kBands; finer < kProfile; ++finer) {
        neuron.density[finer] = space.density_within(neuron, kBands * number + finer);
      }
      neuron.own_square = square(neuron.own_density);
      continue;
    }
    std::fill(neuron.density + kBands, neuron.density + kProfile, 0.0f);
    neuron.own_density = neuron.own_square = neuron.own_scale = 0;
    for (std::int32_t at = neuron.first_child; at < neuron.last_child; ++at) {
      const Neuron& child = space.grids[number + 1].neurons[at];
      const float share = child.mass / neuron.mass;
      for (int finer = kBands; finer < kProfile; ++finer) {
        neuron.density[finer] += share * child.density[finer - kBands];
      }
      neuron.own_density += share * child.own_density;
      neuron.own_square += share * child.own_square;
      neuron.own_scale += share * child.own_scale;
    }
  }
}

}  // namespace

double ScaleSpace::kernel_volume() const {
  constexpr double kPi = 3.141592653589793, kOfUnitRadius[]{16.0 / 15, kPi / 3, 32 * kPi / 105};
  double volume = kOfUnitRadius[dimensions - 1];
  for (int axis = 0; axis < dimensions; ++axis) volume *= kRadius;
  return volume;
}

double bandwidth_in_cells(int dimensions) { return kRadius / std::sqrt(dimensions + 6.0); }

ScaleSpace blur_at_every_scale(const Sites& sites, int first_depth, const Runner& runner) {
  constexpr std::size_t kNeuronsPerTask = 2048;
  ScaleSpace space{sites.frame.dimensions, first_depth, {}};
  Grid grid{{neuron_of(sites, 0, static_cast<std::int32_t>(sites.all.size()), kNone, first_depth)},
            {0, 0},
            {},
            {}};
  for (Lenders lenders; !grid.neurons.empty();) {
    space.grids.push_back(std::move(grid));
    Grid& coarse = space.grids.back();
    runner.parallel_blocks(coarse.neurons.size(), kNeuronsPerTask,
                           [&](auto begin, auto end) { blur(space, begin, end); });
    grid = {split_cells(sites, space, coarse), {}, {}, {}};
    lenders.lend(space, coarse, grid.neurons);
    link(coarse, space.cells_per_unit(static_cast<int>(space.grids.size())), grid, runner);
  }
  for (int number = static_cast<int>(space.grids.size()) - 1; number >= 0; --number) {
    runner.parallel_blocks(
        space.grids[number].neurons.size(), kNeuronsPerTask,
        [&](auto begin, auto end) { gather_upwards(space, number, begin, end); });
  }
  return space;
}

}  // namespace dynaclust
