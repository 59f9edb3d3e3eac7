#include <algorithm>

#include "field/filter.hpp"
#include "simd/filter_kernels.hpp"

namespace dynaclust {
namespace {

class SeparableFilter final : public Filter {
 public:
  SeparableFilter(const GridShape& shape, const Gaussian& gaussian)
      : shape_(shape), radius_(gaussian.radius()) {
    for (const double weight : gaussian.axis_weights()) {
      weights_.push_back(static_cast<float>(weight));
      last_weights_.push_back(static_cast<float>(weight * gaussian.mass));
    }
    if (shape.dimensions() > 1) zeros_.resize(shape.columns());
  }

  void write(const float* source, Band band, float* out, FilterScratch& scratch) const override {
    const auto sum = simd::kernels<simd::FilterKernels>().symmetric_sum;
    const std::size_t columns = shape_.columns(), rows = shape_.rows(), taps = 2 * radius_ + 1;
    const std::size_t band_rows = band.end_row - band.first_row;
    const bool has_planes = shape_.dimensions() == 3;

    // Two padded rows take turns: reading one just after writing it would stall the loads.
    const std::size_t padded_size = columns + 2 * radius_;
    const std::size_t blurred_rows = has_planes ? std::min(rows, band_rows + 2 * radius_) : 0;
    scratch.values.resize(
        std::max(scratch.values.size(), 2 * padded_size + blurred_rows * columns));
    scratch.lines.resize(3 * taps + band_rows + 2 * radius_);
    float* const padded = scratch.values.data();
    float* blurred = padded + 2 * padded_size;
    const float** const shifts = scratch.lines.data();
    const float** const planes = shifts + 2 * taps;
    const float** const lines = planes + taps;
    std::fill_n(padded, 2 * padded_size, 0.0f);
    for (std::size_t tap = 0; tap < 2 * taps; ++tap) {
      shifts[tap] = padded + tap / taps * padded_size + tap % taps;
    }

    // Indices before the grid wrap around, and so also compare as past its end.
    for (std::size_t line = 0; line < band_rows + 2 * radius_; ++line) {
      const std::size_t row = band.first_row + line - radius_;
      if (row >= rows) {
        lines[line] = zeros_.data();
      } else if (!has_planes) {
        lines[line] = source + row * columns;
      } else {
        for (std::size_t tap = 0; tap < taps; ++tap) {
          const std::size_t plane = band.plane + tap - radius_;
          planes[tap] =
              plane < shape_.planes() ? source + (plane * rows + row) * columns : zeros_.data();
        }
        sum(blurred, columns, planes + radius_, weights_.data(), radius_);
        lines[line] = blurred;
        blurred += columns;
      }
    }

    for (std::size_t row = 0; row <= band_rows; ++row) {
      float* const next = padded + row % 2 * padded_size + radius_;
      if (row < band_rows && shape_.dimensions() == 1) {
        std::copy_n(source, columns, next);
      } else if (row < band_rows) {
        sum(next, columns, lines + row + radius_, weights_.data(), radius_);
      }
      if (row == 0) continue;
      sum(out + (row - 1) * columns, columns, shifts + (row - 1) % 2 * taps + radius_,
          last_weights_.data(), radius_);
    }
  }

 private:
  GridShape shape_;
  std::size_t radius_;
  std::vector<float> weights_;
  std::vector<float> last_weights_;  // the last pass also applies the mass
  std::vector<float> zeros_;
};

}  // namespace

std::unique_ptr<Filter> separable_filter(const GridShape& shape, const Gaussian& gaussian) {
  return std::make_unique<SeparableFilter>(shape, gaussian);
}

}  // namespace dynaclust
