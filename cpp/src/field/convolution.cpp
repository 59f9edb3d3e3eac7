#include "dynaclust/field/convolution.hpp"

#include <algorithm>

#include "field/filter.hpp"
#include "simd/filter_kernels.hpp"

namespace dynaclust {
namespace {

// A band of each term, and their sum, stay in the second-level cache.
constexpr std::size_t kBandCells = 16384;
// In three dimensions a band also blurs the rows around it, so it must be much taller than those.
constexpr std::size_t kLeastRowsInVolume = 256;

}  // namespace

Convolution::Convolution(const GridShape& shape, const Kernel& kernel)
    : shape_(shape), filters_(filters_for(shape, kernel)) {}

Convolution::Convolution(Convolution&&) noexcept = default;
Convolution::~Convolution() = default;

void Convolution::apply(Span<const float> source, const Runner& runner, const Sink& sink) {
  shape_.require_cells(source.size(), "the source");
  for (const auto& filter : filters_) filter->prepare(source.data(), runner);

  const std::size_t columns = shape_.columns(), rows = shape_.rows(), terms = filters_.size();
  const std::size_t least_rows = shape_.dimensions() == 3 ? kLeastRowsInVolume : 1;
  const std::size_t band_rows = std::min(rows, std::max(least_rows, kBandCells / columns));
  const std::size_t band_cells = band_rows * columns;
  const std::size_t bands_in_plane = (rows + band_rows - 1) / band_rows;
  const std::vector<float> ones(terms, 1);

  struct Workspace {
    FilterScratch scratch;
    std::unique_ptr<float[]> bands;
    std::vector<const float*> terms;
  };
  std::vector<Workspace> workspaces(runner.threads());
  const auto write_band = [&](std::size_t index) {
    Workspace& space = workspaces[Runner::worker() % workspaces.size()];
    if (!space.bands) space.bands.reset(new float[(terms + 1) * band_cells]);
    const std::size_t first_row = index % bands_in_plane * band_rows;
    const Band band{index / bands_in_plane, first_row, std::min(rows, first_row + band_rows)};
    const std::size_t size = (band.end_row - first_row) * columns;
    space.terms.clear();
    float* out = space.bands.get();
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
  runner.parallel_blocks(shape_.planes() * bands_in_plane, 1 + (kTaskCells - 1) / band_cells,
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
