#include <algorithm>
#include <cmath>

#include "base/simd/filter_kernels.hpp"
#include "field/filter.hpp"
#include "field/sweep.hpp"

namespace dynaclust {
namespace {

// A ball is a bundle of chords along the rows, and a chord is a difference of two running sums.
class BallFilter final : public Filter {
 public:
  BallFilter(const GridShape& shape, const Ball& ball)
      : shape_(shape),
        weight_(static_cast<float>(ball.weight)),
        margin_(static_cast<std::size_t>(std::min<double>(ball.radius + 1, shape.columns()))),
        stride_(shape.columns() + 2 * margin_ + 1),
        sums_(shape.planes() * shape.rows() * stride_),
        chords_(ball_chords(shape.dimensions(), ball.radius)) {
    for (std::size_t chord = 0; chord < chords_.size(); ++chord)
      signs_.insert(signs_.end(), {1, -1});
  }

  void prepare(const float* source, const Runner& runner) override {
    const std::size_t columns = shape_.columns();
    sweep(runner, sums_.size() / stride_, 1 + kTaskCells / columns,
          [&](std::size_t begin, std::size_t end) {
            for (std::size_t row = begin; row < end; ++row) {
              float* sums = &sums_[row * stride_ + margin_ + 1];
              double sum = 0;
              for (std::size_t column = 0; column < columns; ++column) {
                sums[column] = static_cast<float>(sum += source[row * columns + column]);
              }
              std::fill_n(sums + columns, margin_, static_cast<float>(sum));
            }
          });
  }

  void write(const float*, Band band, float* out, FilterScratch& scratch) const override {
    const std::size_t columns = shape_.columns();
    for (std::size_t row = band.first_row; row < band.end_row; ++row, out += columns) {
      scratch.lines.clear();
      for (const Chord& chord : chords_) {
        // Indices before the grid wrap around, and so also compare as past its end.
        const std::size_t at_plane = band.plane + chord.plane, at_row = row + chord.row;
        if (at_plane >= shape_.planes() || at_row >= shape_.rows()) continue;
        const float* sums = &sums_[(at_plane * shape_.rows() + at_row) * stride_ + margin_];
        const std::size_t reach = std::min(chord.reach, margin_);
        scratch.lines.push_back(sums + reach + 1);
        scratch.lines.push_back(sums - reach);
      }
      simd::kernels<simd::FilterKernels>().weighted_sum(out, columns, scratch.lines.data(),
                                                        signs_.data(), scratch.lines.size());
      for (std::size_t column = 0; column < columns; ++column) out[column] *= weight_;
    }
  }

 private:
  GridShape shape_;
  float weight_;
  std::size_t margin_, stride_;
  std::vector<float> sums_;  // of the cells before each column, continued into both margins
  std::vector<Chord> chords_;
  std::vector<float> signs_;
};

}  // namespace

std::vector<Chord> ball_chords(int dimensions, double radius) {
  // A radius of 0.3 / 0.1 is meant to be 3.
  radius *= 1 + 1e-12;
  const auto reach = static_cast<std::ptrdiff_t>(radius);
  const std::ptrdiff_t planes = dimensions > 2 ? reach : 0, rows = dimensions > 1 ? reach : 0;
  std::vector<Chord> chords;
  for (std::ptrdiff_t plane = -planes; plane <= planes; ++plane) {
    for (std::ptrdiff_t row = -rows; row <= rows; ++row) {
      const double rest = radius * radius - static_cast<double>(plane * plane + row * row);
      if (rest >= 0) chords.push_back({plane, row, static_cast<std::size_t>(std::sqrt(rest))});
    }
  }
  return chords;
}

std::unique_ptr<Filter> ball_filter(const GridShape& shape, const Ball& ball) {
  return std::make_unique<BallFilter>(shape, ball);
}

}  // namespace dynaclust
