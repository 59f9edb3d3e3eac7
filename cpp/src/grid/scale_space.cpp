#include "grid/scale_space.hpp"

#include "base/simd/quad.hpp"
#include "grid/lenders.hpp"
#include "grid/links.hpp"

namespace dynaclust {
namespace {

using namespace constants;

using Partings = std::vector<std::int16_t>;

// Makes the neuron of the sites from `begin` on that share a cell at this depth.
void gather_cell(const Sites& sites, std::int32_t begin, std::int32_t most, int depth,
                 Neuron& neuron) {
  const Point first = sites.all[begin].point;
  Point moment{};
  double mass = 0, variance = 0, rows = 0;
  int finest = WeighedSite::kExact;
  std::int32_t end = begin;
  do {
    const WeighedSite& site = sites.all[end];
    for (int axis = 0; axis < kMostColumns; ++axis) {
      moment[axis] += site.mass * (site.point[axis] - first[axis]);
    }
    mass += site.mass, variance += site.variance, rows += site.rows;
    finest = std::min<int>(finest, site.depth);
  } while (++end < most && sites.all[end].parting > depth);
  neuron = {};
  const double per_mass = 1 / mass;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    neuron.centre[axis] = first[axis] + moment[axis] * per_mass;
  }
  neuron.begin = begin, neuron.end = end, neuron.heaviest_child = kNone;
  neuron.mass = static_cast<float>(mass), neuron.variance = static_cast<float>(variance);
  neuron.rows = static_cast<float>(rows);
  neuron.is_even = finest <= depth;
}

// Makes the next grid's neurons. Each parent's `last_child` comes with the number of its children.
Grid split_cells(const Sites& sites, ScaleSpace& space, const Runner& runner) {
  Grid& coarse = space.grids.back();
  const int number = static_cast<int>(space.grids.size());
  std::int32_t count = 0;
  for (std::int32_t index = 0; index < coarse.size(); ++index) {
    coarse.neurons[index].first_child = count;
    count = coarse.neurons[index].last_child += count;
  }
  Grid fine{Buffer<Neuron>(count), {}};
  const double per_unit = space.cells_per_unit(number);
  const std::size_t block = 4 * kNeuronsPerTask * coarse.size() / sites.all.size() + 1;
  runner.parallel_blocks(coarse.size(), block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      Neuron& parent = coarse.neurons[index];
      double farthest = 0;
      float heaviest = 0;
      for (auto at = parent.first_child, site = parent.begin; at < parent.last_child; ++at) {
        Neuron& child = fine.neurons[at];
        gather_cell(sites, site, parent.end, space.first_depth + number, child);
        site = child.end, child.parent = static_cast<std::int32_t>(index);
        parent.heaviest_child = child.mass > heaviest ? at : parent.heaviest_child;
        heaviest = std::max(heaviest, child.mass);
        farthest = std::max(farthest, squared_distance(child.centre, parent.centre));
      }
      parent.reach = static_cast<float>(std::sqrt(farthest) * per_unit);
    }
  });
  return fine;
}

// Both bands' weights, twice over.
struct PairedKernel {
  alignas(16) float weights[256][4]{};
  constexpr PairedKernel() {
    for (int at = 0; at < 4 * 256; ++at)
      weights[at / 4][at % 4] = kKernel.weight[at % 4 / 2][at / 4];
  }
};
constexpr PairedKernel kPaired;

// Equation 3.3: the data's distribution, blurred.
void blur(ScaleSpace& space, const Partings& partings, std::size_t begin, std::size_t end) {
  Grid& grid = space.grids.back();
  const int first_scale = space.scales() - kBands;
  const auto depth = static_cast<std::int16_t>(space.first_depth + space.grids.size());
  for (std::size_t index = begin; index < end; ++index) {
    Neuron& neuron = grid.neurons[index];
    const Neuron* const parent =
        first_scale > 0 ? &space.grids.end()[-2].neurons[neuron.parent] : nullptr;
    const Links links = grid.links[index];
    const auto term = [&](int link) {
      const Neuron& other = grid.neurons[links.to[link]];
      return load_quad(kPaired.weights[links.lengths()[link]]) *
             Quad{other.mass, other.variance, other.mass, other.variance};
    };
    // What it borrowed is there already, in observations.
    Quad sums = Quad{neuron.input[0], neuron.input[0], neuron.input[1], neuron.input[1]} +
                Quad{neuron.mass, neuron.variance, neuron.mass, neuron.variance};
    for (int link = 0; link < links.count[0]; link += 4) {
      sums += (term(link) + term(link + 1)) + (term(link + 2) + term(link + 3));
    }
    const float input[kBands]{sums[0], sums[2]}, variance[kBands]{sums[1], sums[3]};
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
    // A much repeated row may be a cluster alone, so it is followed until it has no neighbour.
    const float enough = neuron.rows > neuron.mass + 1 ? 1e-3f : kNeighboursToSplit;
    if (neuron.is_even || neuron.neighbours(1) < enough) continue;
    std::int16_t children = 1;
    for (std::int32_t site = neuron.begin + 1; site < neuron.end; ++site) {
      children += partings[site] <= depth;
    }
    neuron.last_child = children;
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
    Quad densities{}, own{};
    for (std::int32_t at = neuron.first_child; at < neuron.last_child; ++at) {
      const Neuron& child = space.grids[number + 1].neurons[at];
      densities += child.mass * load_quad(child.density);
      own += child.mass * Quad{child.own_density, child.own_square, child.own_scale, 0};
    }
    store_quad(neuron.density + kBands, densities / neuron.mass);
    own /= neuron.mass;
    neuron.own_density = own[0], neuron.own_square = own[1], neuron.own_scale = own[2];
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
  ScaleSpace space{sites.frame.dimensions, first_depth};
  Partings partings(sites.all.size());
  for (std::size_t site = 0; site < partings.size(); ++site)
    partings[site] = sites.all[site].parting;
  Grid& first = space.grids.emplace_back(Grid{Buffer<Neuron>(1), Buffer<Links>(1)});
  gather_cell(sites, 0, static_cast<std::int32_t>(partings.size()), first_depth - 1,
              first.neurons[0]);
  first.links[0] = {};
  for (Lenders lenders;;) {
    runner.parallel_blocks(space.grids.back().size(), kNeuronsPerTask,
                           [&](auto begin, auto end) { blur(space, partings, begin, end); });
    Grid fine = split_cells(sites, space, runner);
    if (fine.size() == 0) break;
    space.grids.push_back(std::move(fine));
    lenders.lend(space, runner);
    link_last_grid(space, runner);
  }
  for (int number = static_cast<int>(space.grids.size()) - 1; number >= 0; --number) {
    runner.parallel_blocks(
        space.grids[number].neurons.size(), kNeuronsPerTask,
        [&](auto begin, auto end) { gather_upwards(space, number, begin, end); });
  }
  return space;
}

}  // namespace dynaclust
