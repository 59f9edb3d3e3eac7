#include "grid/lenders.hpp"

#include "base/simd/quad.hpp"

namespace dynaclust {
namespace {

constexpr std::size_t kParentsPerTask = kNeuronsPerTask / 4;

// The share of a parabola over [-1, 1] that lies below each place.
Quad below(Quad place) {
  place = place > -1 ? place : Quad{} - 1;
  place = place < 1 ? place : Quad{} + 1;
  return 0.5f + place * (0.75f - 0.25f * place * place);
}

}  // namespace

void Lenders::lend_within(ScaleSpace& space, std::size_t begin, std::size_t end,
                          Level& next) const {
  const Grid& coarse = space.grids.end()[-2];
  const double per_unit = space.cells_per_unit(static_cast<int>(space.grids.size()) - 1);
  // The kernel as a product of parabolas with its variance, whose half width this is in cells.
  const auto width = static_cast<float>(std::sqrt(5.0) * bandwidth_in_cells(space.dimensions));
  const Quad per_width = Quad{1, 1, std::sqrt(2.0f), std::sqrt(2.0f)} / width, sides{1, -1, 1, -1};
  const double volumes[kBands]{space.kernel_volume(),
                               space.kernel_volume() / std::sqrt(1 << space.dimensions)};
  const auto list = static_cast<std::uint32_t>(begin / kParentsPerTask);
  std::vector<Lender> near, candidates;
  for (std::size_t index = begin; index < end; ++index) {
    const Neuron& parent = coarse.neurons[index];
    if (!parent.is_split()) continue;
    const Run run = last_.runs[index];
    candidates.assign(last_.lists[run.list].begin() + run.begin,
                      last_.lists[run.list].begin() + run.end);
    coarse.around(static_cast<std::int32_t>(index), [&](std::int32_t other, int) {
      if (coarse.neurons[other].is_even) candidates.push_back({&coarse.neurons[other], 1});
    });
    for (std::int32_t child = parent.first_child; child < parent.last_child; ++child) {
      Neuron& neuron = space.grids.back().neurons[child];
      const auto first = static_cast<std::uint32_t>(near.size());
      float lent[kBands]{};
      for (const auto& [lender, half_side] : candidates) {
        float shares[kBands]{lender->mass, lender->mass};
        for (int axis = 0; axis < space.dimensions; ++axis) {
          const auto away =
              static_cast<float>((lender->centre[axis] - neuron.centre[axis]) * per_unit);
          const Quad ends = below((away + sides * half_side) * per_width) * (0.5f / half_side);
          shares[0] *= ends[0] - ends[1], shares[1] *= ends[2] - ends[3];
        }
        lent[0] += shares[0], lent[1] += shares[1];
        if (shares[0] > 0) near.push_back({lender, 2 * half_side});
      }
      for (int band = 0; band < kBands; ++band) {
        neuron.input[band] = static_cast<float>(lent[band] * volumes[band]);
      }
      neuron.borrowed = neuron.input[0];
      next.runs[child] = {list, first, static_cast<std::uint32_t>(near.size())};
    }
  }
  next.lists[list] = std::move(near);
}

void Lenders::lend(ScaleSpace& space, const Runner& runner) {
  const Grid& coarse = space.grids.end()[-2];
  if (last_.runs.empty()) {
    const auto is_even = [](const Neuron& neuron) { return neuron.is_even; };
    if (std::none_of(coarse.neurons.begin(), coarse.neurons.end(), is_even)) return;
    last_.runs.resize(coarse.size());
    last_.lists.resize(1);
  }
  Level next;
  next.lists.resize(coarse.size() / kParentsPerTask + 1);
  next.runs.resize(space.grids.back().size());
  runner.parallel_blocks(coarse.size(), kParentsPerTask,
                         [&](auto begin, auto end) { lend_within(space, begin, end, next); });
  last_ = std::move(next);
}

}  // namespace dynaclust
