#include <algorithm>
#include <cmath>

#include "base/simd/filter_kernels.hpp"
#include "dynaclust/field/convolution.hpp"
#include "field/filter.hpp"
#include "field/sweep.hpp"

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

// Writes values [begin, end) of the result of applying the matrix along one axis of a grid. A line
// is the cells that follow each other for one index along that axis.
void resample_range(const float* source, const Resampling& matrix, std::size_t line,
                    std::size_t begin, std::size_t end, float* out,
                    std::vector<const float*>& lines) {
  const auto weighted_sum = simd::kernels<simd::FilterKernels>().weighted_sum;
  const std::size_t outputs = matrix.firsts.size();
  std::size_t sheet = begin / line / outputs, output = begin / line % outputs, at = begin % line;
  while (begin < end) {
    const std::vector<float>& weights = matrix.weights[output];
    const float* first = source + (sheet * matrix.inputs + matrix.firsts[output]) * line + at;
    lines.resize(weights.size());
    for (std::size_t k = 0; k < weights.size(); ++k) lines[k] = first + k * line;
    const std::size_t size = std::min(line - at, end - begin);
    weighted_sum(out, size, lines.data(), weights.data(), weights.size());
    out += size;
    begin += size;
    at = 0;
    if (++output == outputs) output = 0, ++sheet;
  }
}

void resample(const float* source, std::size_t sheets, const Resampling& matrix, std::size_t line,
              std::vector<float>& out, const Runner& runner) {
  out.resize(sheets * matrix.firsts.size() * line);
  const std::size_t task = 1 + kTaskCells / line / (1 + matrix.inputs / matrix.firsts.size());
  sweep(runner, out.size(), task * line, [&](std::size_t begin, std::size_t end) {
    std::vector<const float*> lines;
    resample_range(source, matrix, line, begin, end, &out[begin], lines);
  });
}

void transpose(const float* source, std::size_t rows, std::size_t columns, std::vector<float>& out,
               const Runner& runner) {
  constexpr std::size_t kBlock = 16;  // a cache line of each row
  out.resize(rows * columns);
  const std::size_t task = kBlock * (1 + kTaskCells / kBlock / rows);
  sweep(runner, columns, task, [&](std::size_t begin, std::size_t end) {
    for (std::size_t top = 0; top < rows; top += kBlock) {
      const std::size_t bottom = std::min(rows, top + kBlock);
      for (std::size_t column = begin; column < end; ++column) {
        for (std::size_t row = top; row < bottom; ++row) {
          out[column * rows + row] = source[row * columns + column];
        }
      }
    }
  });
}

// Vectors run along the last axis, so that axis is moved to the front before it is resampled. The
// kernel is the same along every axis, so the coarse grid can stay in that order.
class CoarseFilter final : public Filter {
 public:
  CoarseFilter(const GridShape& shape, double spacing, const Kernel& coarse_kernel)
      : shape_(shape), stages_(shape.dimensions() + 2) {
    std::vector<std::size_t> nodes;
    for (const std::size_t extent : shape.extents()) {
      ups_.push_back(from_nodes(extent, spacing));
      downs_.push_back(transposed(ups_.back()));
      nodes.push_back(ups_.back().inputs);
    }
    std::rotate(nodes.begin(), nodes.end() - 1, nodes.end());
    coarse_ = std::make_unique<Convolution>(GridShape(nodes), coarse_kernel);
  }

  // Everything but the interpolation along the first axis, which `write` does in the cache.
  void prepare(const float* source, const Runner& runner) override {
    const int last = shape_.dimensions() - 1;
    auto stage = stages_.begin();
    std::size_t sheets = 1, line = shape_.cells();
    for (int axis = 0; axis < last; ++axis, source = stage++->data()) {
      line /= shape_.extent(axis);
      resample(source, sheets, downs_[axis], line, *stage, runner);
      sheets *= ups_[axis].inputs;
    }
    std::vector<float>&turned = stage[0], &nodes = stage[1], &convolved = stage[2];
    transpose(source, sheets, line, turned, runner);
    resample(turned.data(), 1, downs_[last], sheets, nodes, runner);
    convolved.resize(nodes.size());
    coarse_->apply(nodes, runner, convolved);
    prepared_ = convolved.data();
    if (last == 0) return;
    resample(convolved.data(), 1, ups_[last], sheets, turned, runner);
    transpose(turned.data(), line, sheets, stage[-1], runner);
    if (last == 2) resample(stage[-1].data(), ups_[0].inputs, ups_[1], line, stages_[0], runner);
    prepared_ = stages_[0].data();
  }

  void write(const float*, Band band, float* out, FilterScratch& scratch) const override {
    const std::size_t rows_before = band.plane * shape_.rows(), columns = shape_.columns();
    resample_range(prepared_, ups_[0], shape_.cells() / shape_.extent(0),
                   (rows_before + band.first_row) * columns, (rows_before + band.end_row) * columns,
                   out, scratch.lines);
  }

 private:
  GridShape shape_;
  std::vector<Resampling> downs_, ups_;
  std::unique_ptr<Convolution> coarse_;
  std::vector<std::vector<float>> stages_;  // the way back reuses those of the way down
  const float* prepared_ = nullptr;
};

}  // namespace

std::unique_ptr<Filter> coarse_filter(const GridShape& shape, double spacing,
                                      const Kernel& coarse_kernel) {
  return std::make_unique<CoarseFilter>(shape, spacing, coarse_kernel);
}

}  // namespace dynaclust
