#include "grid/membership.hpp"

namespace dynaclust {

using namespace constants;

Members::Members(const Sites& sites, const ScaleSpace& space, const Setting& setting, Choice choice,
                 const Runner& runner)
    : sites_(sites),
      space_(space),
      setting_(setting),
      owner_(std::move(choice.owner)),
      neuron_owners_(owners_of_neurons(sites, space, owner_, runner)),
      finest_(finest_places(space, runner)) {
  double unowned = 0;
  for (std::size_t site = 0; site < owner_.size(); ++site) {
    if (owner_[site] == kNone && sites.near_bulk(sites.all[site].point))
      unowned += sites.all[site].mass;
  }
  unowned_share_ = static_cast<float>(unowned / setting.mass);
  for (const Proposal& proposal : choice.chosen) clusters_.push_back({proposal});
  std::vector<Walker> walkers(runner.threads(), walker());
  runner.parallel_for(clusters_.size(), [&](std::size_t number) {
    measure(clusters_[number], static_cast<std::int32_t>(number), walkers[Runner::worker()]);
  });
  float densest = clusters_[0].core_own_density;
  for (const Cluster& cluster : clusters_) densest = std::max(densest, cluster.core_own_density);
  for (Cluster& cluster : clusters_) {
    cluster.numbers[Cluster::kNumbers - 1] = cluster.core_own_density - densest;
  }
}

Membership Members::describe(std::size_t index, Walker& walker, float* numbers) const {
  const WeighedSite& site = sites_.all[index];
  walker.go_to(finest_[index]);
  const std::int32_t owner =
      owner_[index] != kNone ? owner_[index] : walker.nearest_owner(site.point);
  const Cluster& cluster = clusters_[owner];

  const int scale = std::min(cluster.scale, kBands * walker.finest_grid() + 1);
  const Neuron &neuron = walker.on(scale / kBands), &finest = walker.on(walker.finest_grid());
  const float borrowed = neuron.borrowed * neuron.input[scale % kBands] / neuron.input[0];
  auto [total, own_pull, rival_pull, rival] = walker.pulls(site.point, scale, owner);
  total += borrowed, own_pull += borrowed;
  const float lump = neuron.lump[scale % kBands], itself = site.variance / site.mass;
  const float others = std::max(total - itself, 0.0f) + kCountFloor * lump;
  const float here = lg(others) - space_.log_volume(float(scale)), own = finest.own_density;

  const auto likelihood = [&](const Cluster& of) {
    constexpr double kHalfLog2E = 0.7213475;
    return lg(of.mass) - of.whole.log_volume + space_.dimensions * lg(of.per_unit) -
           kHalfLog2E * of.distance(of.whole, site.point);
  };
  const Cluster& other = clusters_[rival == kNone ? owner : rival];
  const double preference = rival == kNone ? 0 : likelihood(cluster) - likelihood(other);
  const float share = rival_pull / (rival_pull + own_pull + 1e-30f);
  const auto rise = [&](int step) { return walker.density(cluster.scale + step) - here; };
  write_numbers<kNumbers - Cluster::kNumbers>(
      std::copy_n(cluster.numbers, Cluster::kNumbers, numbers),
      // Its place in its cluster.
      owner_[index] != kNone, own_pull / (total + 1e-30f), lg(saturated(others / lump)),
      here - cluster.core_density, own - cluster.core_own_density,
      lg(0.1 + cluster.distance(cluster.core, site.point)),
      lg(0.1 + cluster.distance(cluster.whole, site.point)),
      site.rows > site.mass ? lg(site.rows / site.mass) : 0,
      // The density around it.
      rise(-6), rise(-4), rise(-2), rise(1), rise(2), own - setting_.background,
      own - setting_.own_density[0], here - cluster.proposal.region->wall,
      // The rival.
      rival != kNone, share, preference / (4 + std::abs(preference)),
      rival == kNone ? 0 : lg(other.mass / cluster.mass),
      other.core_own_density - cluster.core_own_density,
      rival == kNone ? 0 : lg(0.1 + other.distance(other.core, site.point)),
      other.proposal.region->odds - cluster.proposal.region->odds);
  const float density = lg(std::max(total, itself)) -
                        space_.log_volume(float(neuron.is_even ? scale : cluster.scale));
  return {owner, rival, share, density, finest.own_scale, false};
}

Memberships Members::decide(const Network& network, std::optional<int> only_scale,
                            const Runner& runner) const {
  Memberships all(sites_.all.size());
  std::vector<Walker> walkers(runner.threads(), walker());
  runner.parallel_blocks(all.size(), 512, [&](std::size_t begin, std::size_t end) {
    Walker& walker = walkers[Runner::worker()];
    network.run(
        begin, end, kNumbers,
        [&](std::size_t site, float* numbers) {
          all[site] = describe(site, walker, numbers);
          if (!only_scale) return;
          const float around = std::min(clusters_[all[site].cluster].proposal.region->wall,
                                        walker.density(*only_scale - kSurroundings));
          all[site].is_noise =
              owner_[site] == kNone || walker.density(*only_scale) < around + kHotspot;
        },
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
          member.is_noise |= odds[2] > best;
        });
  });
  return all;
}

}  // namespace dynaclust
