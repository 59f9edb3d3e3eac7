// Which way each term of a kernel is computed.
#include "field/filter.hpp"
#include "field/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dynaclust {
namespace {

// Beyond this many cells of sigma the coarse grid is the cheaper way.
constexpr double kWidestExactSigma = 8;
// With this many nodes to a sigma, the splines' error is at most 2e-4 of the peak.
constexpr double kNodesPerSigma = 4;
// In nodes squared: a third on the way to the coarse grid, and a third on the way back.
constexpr double kSplineVariance = 2.0 / 3;
// By dimension. The cost grows with the radius to the power of one less than that.
constexpr double kWidestExactBall[] = {0, HUGE_VAL, 64, 16};

class ConstantFilter final : public Filter {
 public:
  ConstantFilter(const GridShape& shape, double weight) : shape_(shape), weight_(weight) {}

  void prepare(const float* source, const Runner& runner) override {
    std::vector<double> sums(shape_.cells() / kTaskCells + 1);
    sweep(runner, shape_.cells(), kTaskCells, [&](std::size_t begin, std::size_t end) {
      sums[begin / kTaskCells] = std::accumulate(source + begin, source + end, 0.0);
    });
    value_ = static_cast<float>(weight_ * std::accumulate(sums.begin(), sums.end(), 0.0));
  }

  void write(const float*, Band band, float* out, FilterScratch&) const override {
    std::fill_n(out, (band.end_row - band.first_row) * shape_.columns(), value_);
  }

 private:
  GridShape shape_;
  double weight_;
  float value_ = 0;
};

std::unique_ptr<Filter> filter_for(const GridShape& shape, const Gaussian& gaussian) {
  if (gaussian.sigma <= kWidestExactSigma) return separable_filter(shape, gaussian);
  const double spacing = gaussian.sigma / kNodesPerSigma;
  const Gaussian coarse{std::sqrt(kNodesPerSigma * kNodesPerSigma - kSplineVariance),
                        gaussian.mass / std::pow(spacing, shape.dimensions()), gaussian.reach + 1};
  return coarse_filter(shape, spacing, Kernel{{coarse}});
}

std::unique_ptr<Filter> filter_for(const GridShape& shape, const Ball& ball) {
  const double widest = kWidestExactBall[shape.dimensions()];
  if (ball.radius <= widest) return ball_filter(shape, ball);
  // The nodes inside the coarse ball are weighted to add up to its true volume.
  double nodes = 0;
  for (const Chord& chord : ball_chords(shape.dimensions(), widest)) nodes += 2 * chord.reach + 1;
  const double volume = M_PI * widest * widest * (shape.dimensions() == 3 ? 4 * widest / 3 : 1);
  return coarse_filter(shape, ball.radius / widest,
                       Kernel{{}, {{widest, ball.weight * volume / nodes}}});
}

}  // namespace

std::vector<std::unique_ptr<Filter>> filters_for(const GridShape& shape, const Kernel& kernel) {
  kernel.validate();
  std::vector<std::unique_ptr<Filter>> filters;
  for (const Gaussian& term : kernel.gaussians) filters.push_back(filter_for(shape, term));
  for (const Ball& term : kernel.balls) filters.push_back(filter_for(shape, term));
  if (kernel.constant != 0) {
    filters.push_back(std::make_unique<ConstantFilter>(shape, kernel.constant));
  }
  return filters;
}

}  // namespace dynaclust
