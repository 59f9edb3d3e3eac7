// What the seam network sees: each side, the place where they touch, and how they lie around it.
#include "grid/seams.hpp"

namespace dynaclust {
namespace {

using namespace constants;

// Each side's neurons near the seam.
struct Neighbourhood {
  Moments sides[2];
  double others = 0, own_density[2]{};

  float* write(const Cluster* const clusters[2], int dimensions, float* numbers) const {
    const auto shape = [&](const Moments& moments) { return Ellipsoid(moments, 0.05, dimensions); };
    Moments both = sides[0];
    both += sides[1];
    const Ellipsoid shapes[]{shape(sides[0]), shape(sides[1])}, whole = shape(both);
    const double masses[]{sides[0].mass + 1e-9, sides[1].mass + 1e-9}, mass = masses[0] + masses[1];
    const auto thinning = [&](int side) {
      return sides[side].mass > 0
                 ? own_density[side] / masses[side] - clusters[side]->core_own_density
                 : 0;
    };
    // Pieces of one curve lie along each other's length, and two curves across it.
    write_numbers<9>(
        numbers, lg(masses[0] / masses[1]), others / (mass + others), thinning(0), thinning(1),
        lg(0.1 + shapes[0].distance(shapes[1].mean)), lg(0.1 + shapes[1].distance(shapes[0].mean)),
        whole.log_length - whole.log_width,
        whole.log_width -
            (masses[0] * shapes[0].log_width + masses[1] * shapes[1].log_width) / mass,
        whole.log_volume -
            (masses[0] * shapes[0].log_volume + masses[1] * shapes[1].log_volume) / mass);
    return numbers + 9;
  }
};

}  // namespace

void describe_seam(const ScaleSpace& space, const std::vector<Cluster>& clusters,
                   const NeuronOwners& owners, const Seam& seam, float* numbers) {
  const Grid& grid = space.grids[seam.grid];
  const Neuron* const ends[]{&grid.neurons[seam.neurons[0]], &grid.neurons[seam.neurons[1]]};
  const Cluster* const sides[]{&clusters[seam.sides[0]], &clusters[seam.sides[1]]};
  const double per_unit = space.cells_per_unit(seam.grid);
  const auto scale = float(kBands * seam.grid);

  for (int side = 0; side < 2; ++side) {
    const Cluster &own = *sides[side], &other = *sides[1 - side];
    const float zoom = lg(per_unit / own.per_unit);
    numbers = std::copy_n(own.numbers, Cluster::kNumbers, numbers);
    write_numbers<9>(numbers, lg(own.kept / own.mass + 0.01), own.scale - scale,
                     seam.density - own.core_density, seam.density - own.core_own_density,
                     ends[side]->own_density - own.core_own_density,
                     lg(0.1 + own.distance(own.core, ends[side]->centre)),
                     lg(0.1 + own.distance(own.whole, other.origin)), own.whole.log_length + zoom,
                     own.whole.log_width + zoom);
    numbers += 9;
  }

  // Nearer and farther around. Three columns would have eight times as many children to go through,
  // so there it looks half as far.
  const bool is_solid = space.dimensions == kMostColumns;
  for (const int up : {1, 2}) {
    Neighbourhood near;
    const auto add = [&](int number, std::int32_t index) {
      const Neuron& neuron = space.grids[number].neurons[index];
      const std::int32_t owner = owners[number][index];
      const int side = owner == seam.sides[1];
      if (owner != seam.sides[side]) return void(near.others += neuron.mass);
      near.sides[side].add(offset(neuron.centre, ends[0]->centre, per_unit), neuron.mass);
      near.own_density[side] += neuron.mass * neuron.own_density;
    };
    int number = seam.grid;
    std::int32_t middle = seam.neurons[0];
    for (int step = is_solid; step < up && number > 0; ++step) {
      middle = space.grids[number--].neurons[middle].parent;
    }
    space.grids[number].around(middle, [&](std::int32_t index, int) {
      const Neuron& neuron = space.grids[number].neurons[index];
      if (is_solid || !neuron.is_split()) return add(number, index);
      for (auto child = neuron.first_child; child < neuron.last_child; ++child)
        add(number + 1, child);
    });
    numbers = near.write(sides, space.dimensions, numbers);
  }

  const auto lower = [&](int step) {
    return std::min(ends[0]->density[step], ends[1]->density[step]) - seam.density;
  };
  const Grid& above = space.grids[std::max(seam.grid - 1, 0)];
  const double input = two_to(seam.density + space.log_volume(scale));
  const double core = two_to(sides[0]->core_density + space.log_volume(scale));
  write_numbers<11>(numbers, lg(sides[0]->kept / (sides[1]->kept + 1e-9) + 1e-4),
                    lg(saturated(input / ends[0]->lump[0]) + 0.01),
                    std::sqrt(squared_distance(ends[0]->centre, ends[1]->centre)) * per_unit,
                    lg(seam.flow / square(input) + 1e-3),
                    lg(seam.flow / (core * sides[0]->mass) + 1e-4), lower(0), lower(1), lower(2),
                    lower(4), above.neurons[ends[0]->parent].density[0] - seam.density,
                    ends[0]->borrowed / ends[0]->input[0]);
}

}  // namespace dynaclust
