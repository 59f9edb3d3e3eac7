#include <algorithm>

#include "base/simd/filter_kernels.hpp"
#include "field/alignment.hpp"
#include "field/filter.hpp"

namespace dynaclust {
namespace {

using simd::kRowsAtOnce;

std::size_t whole_lines(std::size_t floats) { return round_up(floats, kCacheLine / sizeof(float)); }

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
    const auto& kernels = simd::kernels<simd::FilterKernels>();
    const std::size_t columns = shape_.columns(), taps = 2 * radius_ + 1;
    const std::size_t rows = band.end_row - band.first_row;
    const std::size_t line_count = rows + 2 * radius_ + kRowsAtOnce;
    // Whole cache lines, with the zeros that the last pass reads between one row and the next.
    const std::size_t margin = whole_lines(radius_), stride = whole_lines(columns) + margin;
    const std::size_t padded_size = margin + (shape_.dimensions() == 1 ? 1 : kRowsAtOnce) * stride;
    float* const padded = resize_aligned(
        scratch.values, padded_size + (shape_.dimensions() == 3 ? line_count * stride : 0));
    std::fill_n(padded, padded_size, 0.0f);
    scratch.lines.resize(line_count + kRowsAtOnce * taps);
    const float** const lines = scratch.lines.data();
    const float** const shifts = lines + line_count;

    // Indices before the grid wrap around, and so also compare as past its end.
    for (std::size_t line = 0; line < line_count; ++line) {
      const std::size_t row = band.first_row + line - radius_;
      if (row >= std::min(shape_.rows(), band.end_row + radius_)) {
        lines[line] = zeros_.data();
      } else if (shape_.dimensions() < 3) {
        lines[line] = source + row * columns;
      } else {
        float* const blurred = padded + padded_size + line * stride;
        blur_across_planes(source + row * columns, band.plane, blurred, shifts);
        lines[line] = blurred;
      }
    }

    for (std::size_t row = 0; row < std::min(rows, kRowsAtOnce); ++row) {
      const float* const first = padded + margin + row * stride - radius_;
      for (std::size_t tap = 0; tap < taps; ++tap) shifts[row * taps + tap] = first + tap;
    }
    for (std::size_t first = 0; first < rows; first += kRowsAtOnce) {
      if (shape_.dimensions() == 1) {
        std::copy_n(source, columns, padded + margin);
      } else {
        kernels.symmetric_sums(padded + margin, stride, columns, lines + first + radius_,
                               weights_.data(), radius_);
      }
      for (std::size_t row = 0; row < std::min(rows - first, kRowsAtOnce); ++row) {
        kernels.symmetric_sum(out + (first + row) * columns, columns, shifts + row * taps + radius_,
                              last_weights_.data(), radius_);
      }
    }
  }

 private:
  void blur_across_planes(const float* row, std::size_t middle, float* out,
                          const float** lines) const {
    for (std::size_t tap = 0; tap <= 2 * radius_; ++tap) {
      const std::size_t plane = middle + tap - radius_;
      lines[tap] =
          plane < shape_.planes() ? row + plane * shape_.rows() * shape_.columns() : zeros_.data();
    }
    simd::kernels<simd::FilterKernels>().symmetric_sum(out, shape_.columns(), lines + radius_,
                                                       weights_.data(), radius_);
  }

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
