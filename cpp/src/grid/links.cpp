// A neuron's neighbours are among the children of its parent's, so no search is needed.
#include "grid/links.hpp"

#include "base/simd/link_kernels.hpp"
#include "base/simd/quad.hpp"

namespace dynaclust {
namespace {

using constants::kRadius;
constexpr int kMostChildren = 1 << kMostColumns;
// No kernel reaches more than six cells along an axis, or seven with rounding.
constexpr int kMostCandidates = 7 * 7 * 7 * kMostChildren + 32;

// Each neuron's place about its parent's, in such units that squared lengths come out in 256ths.
struct Offsets {
  Offsets(const Grid& coarse, const Grid& fine, double units, const Runner& runner)
      : per_unit(units) {
    for (Buffer<float>& axis : along) {
      axis = Buffer<float>(fine.size() + kMostChildren);
      std::fill_n(&axis[fine.size()], kMostChildren, 0.0f);
    }
    runner.parallel_blocks(fine.size(), 8 * kNeuronsPerTask, [&](auto begin, auto end) {
      for (std::size_t index = begin; index < end; ++index) {
        const Neuron& neuron = fine.neurons[index];
        for (int axis = 0; axis < kMostColumns; ++axis) {
          along[axis][index] = between(coarse.neurons[neuron.parent], neuron, axis);
        }
      }
    });
  }
  float between(const Neuron& from, const Neuron& to, int axis) const {
    return static_cast<float>((to.centre[axis] - from.centre[axis]) * per_unit);
  }

  double per_unit;
  Buffer<float> along[kMostColumns];
};

// Hands out room for links, from slabs that never move.
class alignas(64) Shelf {
 public:
  std::int32_t* room_for(std::size_t size, std::size_t slab) {
    if (slabs.empty() || used + size > slabs.back().size()) {
      slabs.emplace_back(std::max(size, slab));
      used = 0;
    }
    return &slabs.back()[used];
  }

  std::vector<Buffer<std::int32_t>> slabs;
  std::size_t used = 0;
};

template <int kChildren>
void link_children(const Grid& coarse, std::size_t begin, std::size_t end, const Offsets& offsets,
                   Grid& fine, Shelf& shelf) {
  alignas(64) float places[kMostColumns][kMostCandidates];
  alignas(64) std::int32_t whole[3][kMostCandidates];
  simd::LinkCandidates found{places[0], places[1], places[2], whole[0], {whole[1], whole[2]}, 0};
  const auto link = simd::kernels<simd::LinkKernels>().link;
  const std::size_t slab = std::min<std::size_t>(2 * fine.size() + 64, 1 << 20);
  for (std::size_t index = begin; index < end; ++index) {
    const Neuron& parent = coarse.neurons[index];
    if (!parent.is_split()) continue;
    int count = 0;
    // Copying as many as any neuron can have spares a loop whose end cannot be predicted.
    const auto gather = [&](const Neuron& from, bool wanted) {
      const std::int32_t first = from.first_child;
      for (int axis = 0; axis < kMostColumns; ++axis) {
        const float shift = offsets.between(parent, from, axis);
        for (int at = 0; at < kChildren; at += 4) {
          store_quad(&places[axis][count + at],
                     load_quad(&offsets.along[axis][first + at]) + shift);
        }
      }
      for (int at = 0; at < kChildren; ++at) whole[0][count + at] = first + at;
      count += (from.last_child - first) * wanted;
    };
    gather(parent, true);
    const Links links = coarse.links[index];
    for (int at = 0; at < links.count[0]; ++at) {
      const Neuron& other = coarse.neurons[links.to[at]];
      const float within = 64 * square(1 + (parent.reach + other.reach) * (1 / kRadius));
      gather(other, links.lengths()[at] < std::min(within, 255.0f));
    }
    for (float* axis : places) std::fill_n(axis + count, 16, 0.0f);
    found.count = count;
    for (std::int32_t child = parent.first_child; child < parent.last_child; ++child) {
      std::int32_t* const room = shelf.room_for(2 * count + 8, slab);
      const auto [near, all] = link(found, child - parent.first_child, room);
      fine.links[child] = {room, {all, near}};
      shelf.used += all + all / 4;
    }
  }
}

}  // namespace

void link_last_grid(ScaleSpace& space, const Runner& runner) {
  const Grid& coarse = space.grids.end()[-2];
  Grid& fine = space.grids.back();
  fine.links = Buffer<Links>(fine.size());
  const double per_unit = space.cells_per_unit(static_cast<int>(space.grids.size()) - 1);
  const Offsets offsets(coarse, fine, 16 * per_unit / kRadius, runner);
  std::vector<Shelf> shelves(runner.threads());
  const auto link = space.dimensions < kMostColumns ? link_children<4> : link_children<8>;
  runner.parallel_blocks(coarse.size(), kNeuronsPerTask / 4, [&](auto begin, auto end) {
    link(coarse, begin, end, offsets, fine, shelves[Runner::worker()]);
  });
  for (Shelf& shelf : shelves) {
    std::move(shelf.slabs.begin(), shelf.slabs.end(), std::back_inserter(space.storage));
  }
}

}  // namespace dynaclust
