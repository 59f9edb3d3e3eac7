#include <algorithm>
#include <cmath>

#include "dynaclust/field/convolution.hpp"
#include "field/filter.hpp"
#include "simd/filter_kernels.hpp"

namespace dynaclust {
namespace {

// A banded matrix: output i is a weighted sum of consecutive inputs, from firsts[i] on.
struct Resampling {
  std::size_t inputs;
  std::vector<std::size_t> firsts;
  std::vector<std::vector<float>> weights;
};

// Interpolation by cubic B-splines, from nodes that lie `spacing` cells apart and start one
// spacing before the grid.
Resampling from_nodes(std::size_t cells, double spacing) {
  Resampling up{0, {}, {}};
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const double position = static_cast<double>(cell) / spacing;
    const double after = position - std::floor(position), before = 1 - after;
    const auto outer = [](double t) { return static_cast<float>(t * t * t / 6); };
    const auto inner = [](double t) { return static_cast<float>(2.0 / 3 - t * t * (1 - t / 2)); };
    up.firsts.push_back(static_cast<std::size_t>(position));
    up.weights.push_back({outer(before), inner(after), inner(before), outer(after)});
  }
  up.inputs = up.firsts.back() + 4;
  return up;
}

Resampling transposed(const Resampling& matrix) {
  Resampling result{matrix.firsts.size(), std::vector<std::size_t>(matrix.inputs),
                    std::vector<std::vector<float>>(matrix.inputs)};
  for (std::size_t output = 0; output < matrix.firsts.size(); ++output) {
    std::size_t input = matrix.firsts[output];
    for (const float weight : matrix.weights[output]) {
      if (result.weights[input].empty()) result.firsts[input] = output;
      result.weights[input++].push_back(weight);
    }
  }
  return result;
}

// Applies the matrix along one axis of a grid with the given extents, and updates those.
void resample(const float* source, std::vector<std::size_t>& extents, std::size_t axis,
              const Resampling& matrix, std::vector<float>& out, const Runner& runner) {
  const std::size_t outputs = extents[axis] = matrix.firsts.size();
  std::size_t sheets = 1, line = 1;
  for (std::size_t other = 0; other < extents.size(); ++other) {
    if (other != axis) (other < axis ? sheets : line) *= extents[other];
  }
  out.resize(sheets * outputs * line);
  const auto weighted_sum = simd::kernels<simd::FilterKernels>().weighted_sum;
  const std::size_t task = 1 + kTaskCells / (line * (1 + matrix.inputs / outputs));
  runner.parallel_blocks(sheets * outputs, task, [&](std::size_t begin, std::size_t end) {
    std::vector<const float*> lines;
    std::size_t sheet = begin / outputs, output = begin % outputs;
    for (std::size_t index = begin; index < end; ++index) {
      const float* first = source + (sheet * matrix.inputs + matrix.firsts[output]) * line;
      const std::vector<float>& weights = matrix.weights[output];
      if (line == 1) {
        double sum = 0;
        for (std::size_t k = 0; k < weights.size(); ++k) sum += weights[k] * first[k];
        out[index] = static_cast<float>(sum);
      } else {
        lines.resize(weights.size());
        for (std::size_t k = 0; k < weights.size(); ++k) lines[k] = first + k * line;
        weighted_sum(&out[index * line], line, lines.data(), weights.data(), weights.size());
      }
      if (++output == outputs) output = 0, ++sheet;
    }
  });
}

class CoarseFilter final : public Filter {
 public:
  CoarseFilter(const GridShape& shape, double spacing, const Kernel& coarse_kernel)
      : shape_(shape), stages_(2 * shape.dimensions()) {
    std::vector<std::size_t> nodes;
    for (const std::size_t extent : shape.extents()) {
      ups_.push_back(from_nodes(extent, spacing));
      downs_.push_back(transposed(ups_.back()));
      nodes.push_back(ups_.back().inputs);
    }
    coarse_ = std::make_unique<Convolution>(GridShape(nodes), coarse_kernel);
  }

  // The last axis cannot use vectors, so it is resampled while the grid is smallest.
  void prepare(const float* source, const Runner& runner) override {
    std::vector<std::size_t> extents = shape_.extents();
    auto stage = stages_.begin();
    for (std::size_t axis = 0; axis < extents.size(); ++axis, source = stage++->data()) {
      resample(source, extents, axis, downs_[axis], *stage, runner);
    }
    convolved_.resize(stage[-1].size());
    coarse_->apply(stage[-1], runner, convolved_);
    source = convolved_.data();
    for (std::size_t axis = extents.size(); axis-- > 0; source = stage++->data()) {
      resample(source, extents, axis, ups_[axis], *stage, runner);
    }
  }

  void write(const float*, Band band, float* out, FilterScratch&) const override {
    const float* plane = &stages_.back()[band.plane * shape_.rows() * shape_.columns()];
    std::copy(plane + band.first_row * shape_.columns(), plane + band.end_row * shape_.columns(),
              out);
  }

 private:
  GridShape shape_;
  std::vector<Resampling> downs_, ups_;
  std::unique_ptr<Convolution> coarse_;
  std::vector<std::vector<float>> stages_;
  std::vector<float> convolved_;
};

}  // namespace

std::unique_ptr<Filter> coarse_filter(const GridShape& shape, double spacing,
                                      const Kernel& coarse_kernel) {
  return std::make_unique<CoarseFilter>(shape, spacing, coarse_kernel);
}

}  // namespace dynaclust
