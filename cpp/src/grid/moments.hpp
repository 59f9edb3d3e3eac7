// The mean and covariance of weighted points.
#pragma once

#include "base/arithmetic.hpp"
#include "dynaclust/rows/rows.hpp"

namespace dynaclust {

// Sums, which add up. Take them about a point near the others.
struct Moments {
  double mass = 0, sum[3]{}, products[6]{};  // xx, yy, zz, xy, xz, yz

  void add(const Point& point, double weight) {
    mass += weight;
    for (int axis = 0; axis < 3; ++axis) {
      sum[axis] += weight * point[axis];
      products[axis] += weight * point[axis] * point[axis];
    }
    products[3] += weight * point[0] * point[1];
    products[4] += weight * point[0] * point[2];
    products[5] += weight * point[1] * point[2];
  }
  void operator+=(const Moments& other) {
    mass += other.mass;
    for (int at = 0; at < 3; ++at) sum[at] += other.sum[at];
    for (int at = 0; at < 6; ++at) products[at] += other.products[at];
  }
};

// A Gaussian with those moments, widened by the variance `blur`.
class Ellipsoid {
 public:
  Ellipsoid() = default;
  Ellipsoid(const Moments& moments, double blur, int dimensions) {
    const double per_mass = moments.mass > 0 ? 1 / moments.mass : 0;
    double variance[3];
    for (int axis = 0; axis < 3; ++axis) {
      mean[axis] = moments.sum[axis] * per_mass;
      variance[axis] = std::max(moments.products[axis] * per_mass - square(mean[axis]), 0.0) + blur;
      if (axis < dimensions) spread += variance[axis];
    }
    // Keeps a flat shape's determinant clear of rounding.
    for (int axis = 0; axis < 3; ++axis)
      variance[axis] = axis < dimensions ? variance[axis] + 1e-5 * spread : 1;
    const auto [xx, yy, zz] = variance;
    const double xy = moments.products[3] * per_mass - mean[0] * mean[1],
                 xz = moments.products[4] * per_mass - mean[0] * mean[2],
                 yz = moments.products[5] * per_mass - mean[1] * mean[2];
    const double cofactors[]{yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy,
                             xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz};
    const double determinant =
        std::max(xx * cofactors[0] + xy * cofactors[3] + xz * cofactors[4], 1e-12 * xx * yy * zz);
    const double per_determinant = 1 / determinant;
    for (int at = 0; at < 6; ++at) inverse_[at] = cofactors[at] * per_determinant;
    log_volume = lg(determinant) / 2;
    double narrowness = 0;
    for (int axis = 0; axis < 3; ++axis)
      narrowness += std::abs(inverse_[axis]) * (axis < dimensions);
    log_length = lg(spread) / 2, log_width = -lg(narrowness) / 2;
  }

  // The square of Mahalanobis's.
  double distance(const Point& point) const {
    const double x = point[0] - mean[0], y = point[1] - mean[1], z = point[2] - mean[2];
    return std::abs(x * x * inverse_[0] + y * y * inverse_[1] + z * z * inverse_[2] +
                    2 * (x * y * inverse_[3] + x * z * inverse_[4] + y * z * inverse_[5]));
  }

  Point mean{};
  double spread = 0;  // The mean squared distance from the mean.
  // Of the product of the standard deviations, and roughly of the greatest and the least.
  float log_volume = 0, log_length = 0, log_width = 0;

 private:
  double inverse_[6]{};
};

inline Point offset(const Point& point, const Point& from, double scale) {
  return {(point[0] - from[0]) * scale, (point[1] - from[1]) * scale, (point[2] - from[2]) * scale};
}

}  // namespace dynaclust
