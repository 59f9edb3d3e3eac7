#include "field/stamp.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "dynaclust/errors.hpp"
#include "field/alignment.hpp"

namespace dynaclust {
namespace {

using simd::kStampWindow;
using simd::kTileColumns;

// A wider stamp would have too few of the 16 bits left for each of its weights.
constexpr std::size_t kLargestRadius = 24;
// What the weights of one sign add up to. The rest of the 16 bits is room for their rounding.
constexpr double kFullScale = 30000;

// Calls visit(index, copies) for each weight of an octant, which stands for its mirror images too.
template <typename Visit>
void for_each_weight(const std::array<std::size_t, 3>& radii, const Visit& visit) {
  std::size_t index = 0;
  for (std::size_t plane = 0; plane <= radii[0]; ++plane) {
    for (std::size_t row = 0; row <= radii[1]; ++row) {
      for (std::size_t column = 0; column <= radii[2]; ++column) {
        visit(index++, (plane ? 2 : 1) * (row ? 2 : 1) * (column ? 2 : 1));
      }
    }
  }
}

}  // namespace

StampedLateral::StampedLateral(const GridShape& shape, const Kernel& kernel)
    : layers_are_planes_(shape.dimensions() == 3) {
  require(kernel.balls.empty() && kernel.constant == 0, "a stamp must be a sum of Gaussians");
  std::size_t radius = 0;
  for (const Gaussian& gaussian : kernel.gaussians) radius = std::max(radius, gaussian.radius());
  require(radius <= kLargestRadius, "a stamp's radius must be at most ", kLargestRadius,
          " cells, not ", radius);
  radii_ = {std::min(radius, shape.planes() - 1), std::min(radius, shape.rows() - 1),
            std::min(radius, shape.columns() - 1)};
  window_ = round_up(kTileColumns + 2 * radii_[2], kStampWindow);
  margin_ = (window_ - kTileColumns) / 2;
  const std::size_t half =
      round_up(round_up(shape.columns(), kTileColumns) + 2 * margin_, kStampWindow);
  second_half_ = half + kTileColumns;
  // An odd number of cache lines, so that the rows of a stamp spread over the cache's sets.
  row_stride_ = 2 * half + kStampWindow;
  plane_stride_ = (shape.rows() + 2 * radii_[1]) * row_stride_;
  const std::size_t size = (shape.planes() + 2 * radii_[0]) * plane_stride_;
  require(size <= std::numeric_limits<std::int32_t>::max(), "the grid is too large to stamp");
  storage_.reset(static_cast<std::int16_t*>(std::calloc(size + kCacheLine, sizeof *values_)));
  if (!storage_) throw std::bad_alloc();
  values_ = aligned(storage_.get());
  lay_out_rows(round_weights(octant_weights(shape, kernel)));
}

std::vector<double> StampedLateral::octant_weights(const GridShape& shape,
                                                   const Kernel& kernel) const {
  std::vector<double> weights((radii_[0] + 1) * (radii_[1] + 1) * (radii_[2] + 1));
  for (const Gaussian& gaussian : kernel.gaussians) {
    std::vector<double> along = gaussian.axis_weights();
    along.resize(kLargestRadius + 1);
    double* weight = weights.data();
    for (std::size_t plane = 0; plane <= radii_[0]; ++plane) {
      for (std::size_t row = 0; row <= radii_[1]; ++row) {
        const double across = (shape.dimensions() > 2 ? along[plane] : 1) *
                              (shape.dimensions() > 1 ? along[row] : 1) * gaussian.mass;
        for (std::size_t column = 0; column <= radii_[2]; ++column) {
          *weight++ += across * along[column];
        }
      }
    }
  }
  return weights;
}

std::vector<std::int16_t> StampedLateral::round_weights(const std::vector<double>& weights) {
  double excitation = 0, inhibition = 0;
  for_each_weight(radii_, [&](std::size_t index, int copies) {
    (weights[index] > 0 ? excitation : inhibition) += copies * std::abs(weights[index]);
  });
  const double unit = std::max({excitation, inhibition, 1e-30}) / kFullScale;

  std::vector<std::int16_t> rounded(weights.size());
  long total = 0, negative = 0;
  for_each_weight(radii_, [&](std::size_t index, int copies) {
    rounded[index] = static_cast<std::int16_t>(std::lround(weights[index] / unit));
    total += copies * rounded[index];
    negative += copies * std::min<int>(rounded[index], 0);
  });
  // A balanced kernel must stay balanced. A cell's weight on itself takes up the rounding, since
  // it has no say in that cell's first ignition.
  const long missing = std::lround((excitation - inhibition) / unit) - total;
  rounded[0] = static_cast<std::int16_t>(rounded[0] + missing);
  unit_ = static_cast<float>(unit);
  lowest_ = unit_ * static_cast<float>(negative - std::labs(missing) - 1);
  return rounded;
}

void StampedLateral::lay_out_rows(const std::vector<std::int16_t>& weights) {
  const std::size_t width = radii_[2] + 1, stride = window_ + kStampWindow;
  constexpr std::uint32_t kAllZero = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> profile_of(weights.size() / width, kAllZero);
  for (std::size_t line = 0; line < profile_of.size(); ++line) {
    const std::int16_t* half = &weights[line * width];
    if (std::all_of(half, half + width, [](std::int16_t weight) { return weight == 0; })) continue;
    // Swapping plane and row gives the same profile, which is then kept once.
    const std::size_t plane = line / (radii_[1] + 1), row = line % (radii_[1] + 1);
    if (row < plane && plane <= radii_[1]) {
      profile_of[line] = profile_of[row * (radii_[1] + 1) + plane];
      continue;
    }
    profile_of[line] = static_cast<std::uint32_t>(profiles_.size());
    profiles_.resize(profiles_.size() + stride);
    std::int16_t* centre = &profiles_[profile_of[line] + margin_ + kTileColumns - 1];
    for (std::size_t column = 0; column < width; ++column) {
      *(centre - column) = centre[column] = half[column];
    }
  }

  const int planes = static_cast<int>(radii_[0]), rows = static_cast<int>(radii_[1]);
  for (int plane = -planes; plane <= planes; ++plane) {
    for (int row = -rows; row <= rows; ++row) {
      if (!layers_are_planes_ || row == -rows) layer_starts_.push_back(rows_.size());
      const std::uint32_t profile = profile_of[std::abs(plane) * (rows + 1) + std::abs(row)];
      const auto offset =
          static_cast<std::int32_t>(plane * plane_stride_ + row * row_stride_ - margin_);
      if (profile != kAllZero) rows_.push_back({offset, profile});
    }
  }
  layer_starts_.push_back(rows_.size());
}

void StampedLateral::apply(const simd::Flips* begin, const simd::Flips* end,
                           std::size_t first_layer, std::size_t end_layer,
                           std::vector<std::int16_t>& scratch) {
  const auto stamp = simd::kernels<simd::FieldKernels>().stamp;

  const simd::StampView view{profiles_.data(), profiles_.size() / (window_ + kStampWindow), window_,
                             resize_aligned(scratch, profiles_.size())};
  const std::size_t layer_stride = layers_are_planes_ ? plane_stride_ : row_stride_;
  const std::size_t depth = layer_starts_.size() - 1;
  // Counted from the margin, a flip's layer is the last that its stamp reaches.
  const std::size_t touches_from = first_layer * layer_stride;
  const std::size_t touches_until = (end_layer + depth - 1) * layer_stride;
  const std::size_t inside_from = (first_layer + depth - 1) * layer_stride;
  const std::size_t inside_until = end_layer * layer_stride;
  for (const simd::Flips* flips = begin; flips != end; ++flips) {
    if (flips->at < touches_from || flips->at >= touches_until) continue;
    const auto row_at = [&](std::size_t layer) {
      const std::size_t reached = layer + depth - 1 - flips->at / layer_stride;
      return rows_.data() + layer_starts_[reached];
    };
    stamp(values_, *flips, view, flips->at < inside_from ? row_at(first_layer) : rows_.data(),
          flips->at >= inside_until ? row_at(end_layer) : rows_.data() + rows_.size());
  }
}

}  // namespace dynaclust
