#include "grid/membership.hpp"

namespace dynaclust {

using namespace constants;

Members::Members(const Sites& sites, const ScaleSpace& space, const Setting& setting, Choice choice,
                 const Runner& runner)
    : sites_(sites),
      space_(space),
      setting_(setting),
      owner_(std::move(choice.owner)),
      neuron_owners_(owners_of_neurons(sites, space, owner_)),
      finest_(sites.all.size()) {
  for (std::int32_t number = 0; number < static_cast<std::int32_t>(space.grids.size()); ++number) {
    const std::vector<Neuron>& neurons = space.grids[number].neurons;
    for (std::int32_t index = 0; index < static_cast<std::int32_t>(neurons.size()); ++index) {
      const Neuron& neuron = neurons[index];
      if (neuron.is_split()) continue;
      std::fill(finest_.begin() + neuron.begin, finest_.begin() + neuron.end, Place{number, index});
    }
  }
  double unowned = 0;
  for (std::size_t site = 0; site < owner_.size(); ++site) {
    if (owner_[site] == kNone && sites.near_bulk(sites.all[site].point))
      unowned += sites.all[site].mass;
  }
  unowned_share_ = static_cast<float>(unowned / setting.mass);
  for (const Proposal& proposal : choice.chosen) clusters_.push_back({proposal});
  runner.parallel_for(clusters_.size(), [&](std::size_t number) {
    measure(clusters_[number], static_cast<std::int32_t>(number));
  });
}

Members::Place Members::raised(Place place, int grid) const {
  while (place.grid > grid) place = {place.grid - 1, at(place).parent};
  return place;
}

float Members::density(std::size_t site, int scale) const {
  scale = std::max(scale, 0);
  const Place place = raised(finest_[site], scale / kBands);
  return place.grid == scale / kBands ? at(place).density[scale % kBands]
                                      : space_.density_within(at(place), scale);
}

std::int32_t Members::nearest_owner(std::size_t site) const {
  for (Place place = finest_[site];; place = raised(place, place.grid - 1)) {
    const Grid& grid = space_.grids[place.grid];
    std::pair<double, std::int32_t> nearest{Box::kFar, kNone};
    const auto look_at = [&](std::int32_t index) {
      const std::int32_t owner = neuron_owners_[place.grid][index];
      if (owner == kNone) return;
      nearest = std::min(
          nearest, {squared_distance(grid.neurons[index].centre, sites_.all[site].point), owner});
    };
    look_at(place.neuron);
    for (auto link = grid.first_link[place.neuron]; link < grid.first_link[place.neuron + 1];
         ++link) {
      look_at(grid.linked[link]);
    }
    if (nearest.second != kNone) return nearest.second;
  }
}

Membership Members::describe(std::size_t index, float* numbers) const {
  const WeighedSite& site = sites_.all[index];
  const std::int32_t owner = owner_[index] != kNone ? owner_[index] : nearest_owner(index);
  const Cluster& cluster = clusters_[owner];

  // The blur again, now at the site itself and for each cluster apart.
  const Place place = raised(finest_[index], cluster.scale / kBands);
  const int scale = std::min(cluster.scale, kBands * place.grid + 1);
  const Grid& grid = space_.grids[place.grid];
  const double per_square =
      square(space_.cells_per_unit(place.grid) / kRadius) * (1 + scale % kBands);
  const double borrowed = at(place).borrowed * at(place).input[scale % kBands] / at(place).input[0];
  double total = borrowed, own_pull = borrowed, rival_pull = 0, hardest = 0;
  std::int32_t rival = kNone;
  const auto feel = [&](std::int32_t other) {
    const Neuron& neuron = grid.neurons[other];
    const double nearness =
        std::max(1 - squared_distance(neuron.centre, site.point) * per_square, 0.0);
    const double pull = neuron.mass * square(nearness);
    total += pull;
    const std::int32_t whose = neuron_owners_[place.grid][other];
    own_pull += whose == owner ? pull : 0;
    if (whose == owner || whose == kNone) return;
    rival_pull += pull;
    if (pull >= hardest) hardest = pull, rival = whose;
  };
  feel(place.neuron);
  for (auto link = grid.first_link[place.neuron]; link < grid.first_link[place.neuron + 1];
       ++link) {
    feel(grid.linked[link]);
  }
  const double lump = at(place).lump[scale % kBands], itself = site.variance / site.mass;
  const double others = std::max(total - itself, 0.0) + kCountFloor * lump;
  const float here = lg(others) - space_.log_volume(float(scale));
  const float own = at(finest_[index]).own_density;

  const auto distance = [&](const Cluster& to, const Ellipsoid& shape) {
    return shape.distance(offset(site.point, to.origin, to.per_unit));
  };
  const auto likelihood = [&](const Cluster& of) {
    constexpr double kHalfLog2E = 0.7213475;
    return lg(of.mass) - of.whole.log_volume + space_.dimensions * lg(of.per_unit) -
           kHalfLog2E * distance(of, of.whole);
  };
  const Cluster& other = clusters_[rival == kNone ? owner : rival];
  const double preference = rival == kNone ? 0 : likelihood(cluster) - likelihood(other);
  const double share = rival_pull / (rival_pull + own_pull + 1e-30);
  const auto rise = [&](int step) { return density(index, cluster.scale + step) - here; };
  write_numbers<kSiteNumbers - Cluster::kNumbers>(
      std::copy_n(cluster.numbers, Cluster::kNumbers, numbers),
      // Its place in its cluster.
      owner_[index] != kNone, own_pull / (total + 1e-30), lg(saturated(others / lump)),
      here - cluster.core_density, own - cluster.core_own_density,
      lg(0.1 + distance(cluster, cluster.core)), lg(0.1 + distance(cluster, cluster.whole)),
      lg(std::max(site.rows / site.mass, 1.0f)),
      // The density around it.
      rise(-6), rise(-4), rise(-2), rise(1), rise(2), own - setting_.background,
      own - setting_.own_density[0], here - cluster.proposal.region->wall,
      // The rival.
      rival != kNone, share, preference / (4 + std::abs(preference)), lg(other.mass / cluster.mass),
      other.core_own_density - cluster.core_own_density,
      rival == kNone ? 0 : lg(0.1 + distance(other, other.core)),
      other.proposal.region->odds - cluster.proposal.region->odds);
  return {owner,
          rival,
          static_cast<float>(share),
          lg(std::max<double>(total, itself)) -
              space_.log_volume(float(at(place).is_even ? scale : cluster.scale)),
          at(finest_[index]).own_scale,
          false};
}

std::vector<Membership> Members::decide(const Network& network, const Runner& runner) const {
  std::vector<Membership> all(sites_.all.size());
  // A stretch of the background can pass for a broad cluster. Beside far denser ones it is noise.
  float densest = clusters_[0].core_own_density;
  for (const Cluster& cluster : clusters_) densest = std::max(densest, cluster.core_own_density);
  const auto is_background = [&](const Cluster& cluster) {
    return cluster.is_level_with_background && cluster.core_own_density < densest - 2;
  };
  runner.parallel_blocks(all.size(), 1024, [&](std::size_t begin, std::size_t end) {
    network.run(
        begin, end, kSiteNumbers,
        [&](std::size_t site, float* numbers) { all[site] = describe(site, numbers); },
        [&](std::size_t site, const float* odds) {
          Membership& member = all[site];
          float best = odds[0];
          if (member.rival != kNone) {
            if (odds[1] > odds[0]) {
              std::swap(member.cluster, member.rival);
              member.rival_share = 1 - member.rival_share;
            }
            best += lg(1 + two_to(odds[1] - odds[0]));
          }
          member.is_noise = odds[2] > best || is_background(clusters_[member.cluster]);
        });
  });
  return all;
}

void Members::describe_cluster(std::size_t number, double kept, float* numbers) const {
  const Cluster& cluster = clusters_[number];
  write_numbers<kConfidenceNumbers - Cluster::kNumbers>(
      std::copy_n(cluster.numbers, Cluster::kNumbers, numbers), lg(kept / cluster.mass + 0.01),
      lg(saturated(kept, 20 * kAmpleCount) + 1));
}

}  // namespace dynaclust
