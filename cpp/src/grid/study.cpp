#include "dynaclust/grid/study.hpp"

#include "grid/judging.hpp"
#include "grid/stages.hpp"

namespace dynaclust {

Study::Study(const Rows<double>& rows, const Runner& runner)
    : proposed_(std::make_shared<Proposed>(
          read_and_propose([&](Survey& survey) { survey.add(rows, runner); }, 0, runner))) {}

std::array<int, 4> Study::inputs() {
  return {kRegionNumbers, Hearing::kNumbers, Members::kSiteNumbers, Members::kConfidenceNumbers};
}

std::vector<Site> Study::sites() const {
  std::vector<Site> sites;
  for (const WeighedSite& site : proposed_->sites.all) {
    sites.push_back({proposed_->sites.frame.restore(site.point), site.mass});
  }
  return sites;
}

std::pair<Examples, Examples> Study::regions(Span<const float> weights,
                                             Span<const std::int32_t> group_of_site,
                                             std::size_t groups) {
  const auto is_group = [&](std::int32_t group) { return std::size_t(group) < groups; };
  require(group_of_site.size() == proposed_->sites.all.size() &&
              std::all_of(group_of_site.begin(), group_of_site.end(), is_group),
          "each site needs a group");
  Examples seen{std::size_t(weights.empty() ? kRegionNumbers : Hearing::kNumbers)},
      overlaps{groups};
  const auto tally = [&](const Landscape& landscape, const Region& region) {
    float* const masses = overlaps.add();
    for_each_site(proposed_->space, landscape, region, [&](std::int32_t site) {
      masses[group_of_site[site]] += proposed_->sites.all[site].mass;
      return true;
    });
  };
  if (weights.empty()) {
    for (const Landscape& landscape : proposed_->landscapes) {
      for (const Region& region : landscape.regions) {
        describe_region(proposed_->space, proposed_->landscapes, landscape, region, seen.add());
        tally(landscape, region);
      }
    }
  } else {
    const Hearing hearing(proposed_->space, Networks(weights).screen, proposed_->landscapes,
                          Runner(1));
    for (const Candidate& candidate : hearing.candidates()) {
      hearing.describe(candidate, seen.add());
      tally(*candidate.landscape, *candidate.region);
    }
  }
  return {std::move(seen), std::move(overlaps)};
}

Study::Outcome Study::outcome(Span<const float> weights, const Runner& runner) {
  const Networks networks(weights);
  const Members members = choose(*proposed_, networks, {}, runner);
  const std::vector<Membership> decided = members.decide(networks.member, runner);
  Outcome outcome{{Members::kSiteNumbers}, {Members::kConfidenceNumbers}, {}, {}, {}};
  for (std::size_t site = 0; site < decided.size(); ++site) {
    const Membership before = members.describe(site, outcome.members.add());
    outcome.owners.push_back(before.cluster);
    outcome.rivals.push_back(before.rival);
    outcome.labels.push_back(decided[site].is_noise ? kNone : decided[site].cluster);
  }
  const auto kept = kept_masses(proposed_->sites, decided, members.clusters().size());
  for (std::size_t cluster = 0; cluster < kept.size(); ++cluster) {
    members.describe_cluster(cluster, kept[cluster], outcome.clusters.add());
  }
  return outcome;
}

}  // namespace dynaclust
