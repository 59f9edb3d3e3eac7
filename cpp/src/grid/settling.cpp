#include "grid/stages.hpp"

namespace dynaclust {

Settled::Settled(const Proposed& proposed, const Members& members, const Networks& networks,
                 const Runner& runner)
    : clusters(members.clusters()),
      memberships(members.decide(networks.member, proposed.only_scale, runner)),
      space_(proposed.space) {
  std::vector<std::int32_t> owner_of_site(memberships.size());
  for (std::size_t site = 0; site < memberships.size(); ++site) {
    const Membership& member = memberships[site];
    owner_of_site[site] = member.cluster;
    clusters[member.cluster].kept += proposed.sites.all[site].mass * !member.is_noise;
  }
  if (clusters.size() == 1) return;
  owners_ = owners_of_neurons(proposed.sites, space_, owner_of_site, runner);
  seams = find_seams(space_, clusters, owners_, runner);
  std::vector<Seam*> heard;
  for (Seam& seam : seams) {
    const float core =
        std::min(clusters[seam.sides[0]].core_density, clusters[seam.sides[1]].core_density);
    if (seam.density > core - constants::kDeepestSeam) heard.push_back(&seam);
  }
  runner.parallel_blocks(heard.size(), 64, [&](std::size_t begin, std::size_t end) {
    networks.seam.run(
        begin, end, kSeamNumbers,
        [&](std::size_t at, float* numbers) { describe_seam(*heard[at], numbers); },
        [&](std::size_t at, const float* odds) { heard[at]->odds = *odds; });
  });
}

void Settled::describe_seam(const Seam& seam, float* numbers) const {
  dynaclust::describe_seam(space_, clusters, owners_, seam, numbers);
}

void Settled::unite_pieces() {
  const std::vector<std::int32_t> renumbered = close_seams(clusters, seams);
  owners_.clear();
  if (renumbered.size() == clusters.size()) return;
  for (Membership& member : memberships) {
    member.cluster = renumbered[member.cluster];
    if (member.rival != kNone) member.rival = renumbered[member.rival];
    if (member.rival == member.cluster) member.rival = kNone, member.rival_share = 0;
  }
}

std::vector<float> Settled::describe_clusters() const {
  // The odds that it is one with a heavier cluster, and with a lighter.
  std::vector<std::array<float, 2>> doubts(clusters.size(), {Seam::kOpen, Seam::kOpen});
  for (const Seam& seam : seams) {
    for (int side = 0; side < 2; ++side) {
      float& doubt = doubts[seam.sides[side]][side];
      doubt = std::max(doubt, seam.odds);
    }
  }
  double heaviest = 1e-9;
  for (const Cluster& cluster : clusters) heaviest = std::max(heaviest, cluster.kept);
  std::vector<float> numbers(clusters.size() * kVerdictNumbers);
  for (std::size_t at = 0; at < clusters.size(); ++at) {
    const Cluster& cluster = clusters[at];
    write_numbers<kVerdictNumbers - Cluster::kNumbers>(
        std::copy_n(cluster.numbers, Cluster::kNumbers, &numbers[at * kVerdictNumbers]),
        lg(cluster.kept / cluster.mass + 0.01),
        lg(saturated(cluster.kept, 20 * constants::kAmpleCount) + 1),
        lg(cluster.kept / heaviest + 1e-4), doubts[at][0], doubts[at][1]);
  }
  return numbers;
}

void Settled::give_verdicts(const Network& network, bool may_be_noise) {
  const std::vector<float> numbers = describe_clusters();
  network.run(
      0, clusters.size(), kVerdictNumbers,
      [&](std::size_t at, float* to) {
        std::copy_n(&numbers[at * kVerdictNumbers], kVerdictNumbers, to);
      },
      [&](std::size_t at, const float* odds) {
        const double amiss = two_to(odds[1] - odds[0]), noise = two_to(odds[2] - odds[0]);
        clusters[at].confidence = static_cast<float>(1 / (1 + amiss + noise));
        clusters[at].is_noise = may_be_noise && constants::kFalseAlarm * noise > 1 + amiss;
      });
  // Where everything looks like noise, there is one cloud and nothing stands out from it.
  const auto is_noise = [](const Cluster& cluster) { return cluster.is_noise; };
  if (std::all_of(clusters.begin(), clusters.end(), is_noise)) {
    const auto lighter = [](const Cluster& a, const Cluster& b) { return a.kept < b.kept; };
    std::max_element(clusters.begin(), clusters.end(), lighter)->is_noise = false;
  }
}

}  // namespace dynaclust
