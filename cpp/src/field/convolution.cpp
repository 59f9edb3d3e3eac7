#include "dynaclust/field/convolution.hpp"

#include <algorithm>

#include "base/simd/filter_kernels.hpp"
#include "field/alignment.hpp"
#include "field/filter.hpp"
#include "field/sweep.hpp"

namespace dynaclust {
namespace {

// A band of each term, and their sum, stay in the second-level cache.
constexpr std::size_t kBandCells = 16384;
// In three dimensions a band also blurs the rows around it, so it must be much taller than those.
constexpr std::size_t kLeastRowsInVolume = 256;

}  // namespace

struct alignas(kCacheLine) Convolution::Workspace {
  FilterScratch scratch;
  std::vector<float> bands;
  std::vector<const float*> terms;
};

Convolution::Convolution(const GridShape& shape, const Kernel& kernel)
    : shape_(shape), filters_(filters_for(shape, kernel)) {}

Convolution::Convolution(Convolution&&) noexcept = default;
Convolution::~Convolution() = default;

void Convolution::apply(Span<const float> source, const Runner& runner, const Sink& sink) {
  shape_.require_cells(source.size(), "the source");
  for (const auto& filter : filters_) filter->prepare(source.data(), runner);

  const std::size_t columns = shape_.columns(), rows = shape_.rows(), terms = filters_.size();
  const std::size_t least_rows = shape_.dimensions() == 3 ? kLeastRowsInVolume : 1;
  const std::size_t band_rows =
      std::min(rows, round_up(std::max(least_rows, kBandCells / columns), simd::kRowsAtOnce));
  const std::size_t band_cells = round_up(band_rows * columns, kCacheLine);
  const std::size_t bands_in_plane = divide_up(rows, band_rows);
  const std::vector<float> ones(terms, 1);

  workspaces_.resize(runner.threads());
  const auto write_band = [&](std::size_t index) {
    Workspace& space = workspaces_[Runner::worker() % workspaces_.size()];

    const std::size_t first_row = index % bands_in_plane * band_rows;
    const Band band{index / bands_in_plane, first_row, std::min(rows, first_row + band_rows)};
    const std::size_t size = (band.end_row - first_row) * columns;
    space.terms.clear();
    float* out = resize_aligned(space.bands, (terms + (terms != 1)) * band_cells);
    for (const auto& filter : filters_) {
      filter->write(source.data(), band, out, space.scratch);
      space.terms.push_back(out);
      out += band_cells;
    }
    if (terms != 1) {
      simd::kernels<simd::FilterKernels>().weighted_sum(out, size, space.terms.data(), ones.data(),
                                                        terms);
    }
    sink((band.plane * rows + first_row) * columns, {terms == 1 ? space.terms[0] : out, size});
  };
  sweep(runner, shape_.planes() * bands_in_plane, divide_up(kTaskCells, band_cells),
        [&](std::size_t begin, std::size_t end) {
          for (std::size_t index = begin; index < end; ++index) write_band(index);
        });
}

void Convolution::apply(Span<const float> source, const Runner& runner, Span<float> result) {
  shape_.require_cells(result.size(), "the result");
  apply(source, runner, [&](std::size_t first_cell, Span<const float> values) {
    std::copy(values.begin(), values.end(), &result[first_cell]);
  });
}

std::vector<float> convolve(Span<const float> source, const GridShape& shape, const Kernel& kernel,
                            const Runner& runner) {
  std::vector<float> result(shape.cells());
  Convolution(shape, kernel).apply(source, runner, result);
  return result;
}

}  // namespace dynaclust
