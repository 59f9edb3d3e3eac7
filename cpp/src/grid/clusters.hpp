// A cluster, and a site's place in one.
#pragma once

#include "grid/choice.hpp"
#include "grid/moments.hpp"

namespace dynaclust {

// A chosen region, measured on the sites that it took. Its core is the denser half or so.
struct Cluster {
  static constexpr int kNumbers = 20;

  Proposal proposal;
  int scale = 0;    // The bandwidth that suits it best.
  double mass = 0;  // That it took.
  double kept = 0;  // That it has once the members are settled.
  float core_density = 0, core_own_density = 0;
  float significance = 0;  // Of its core over its border, in standard deviations.
  float confidence = 0;    // That it matches a true cluster.
  bool is_noise = false;
  Point origin{};
  double per_unit = 1;  // Of its ellipsoids, which lie about `origin`.
  Ellipsoid whole = {}, core = {};
  float numbers[kNumbers]{};

  // The square of Mahalanobis's, in one of its ellipsoids.
  double distance(const Ellipsoid& shape, const Point& point) const {
    return shape.distance(offset(point, origin, per_unit));
  }
};

struct Membership {
  std::int32_t cluster;  // Its own or, for noise, the nearest.
  std::int32_t rival;    // The cluster that pulls next hardest, if any is near.
  float rival_share;     // Of the pull of both.
  float density;         // Its log, at the cluster's bandwidth.
  float own_scale;
  bool is_noise;
};

using Memberships = Buffer<Membership>;

}  // namespace dynaclust
