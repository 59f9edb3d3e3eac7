#include "dynaclust/grid/study.hpp"

#include "grid/judging.hpp"
#include "grid/stages.hpp"

namespace dynaclust {

Study::Study(const Rows<double>& rows, const Runner& runner)
    : proposed_(std::make_shared<Proposed>(
          read_and_propose([&](Survey& survey) { survey.add(rows, runner); }, 0, runner))) {}

std::array<int, 5> Study::inputs() {
  return {kRegionNumbers, Hearing::kNumbers, Members::kNumbers, kSeamNumbers,
          Settled::kVerdictNumbers};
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

Study::Placed Study::members(Span<const float> weights) {
  const Members members = choose(*proposed_, Networks(weights), {}, Runner(1));
  Placed placed{{Members::kNumbers}, {}, {}};
  Walker walker = members.walker();
  for (std::size_t site = 0; site < proposed_->sites.all.size(); ++site) {
    const Membership member = members.describe(site, walker, placed.seen.add());
    placed.owners.push_back(member.cluster);
    placed.rivals.push_back(member.rival);
  }
  return placed;
}

Study::Outcome Study::outcome(Span<const float> weights, bool united) {
  const Networks networks(weights);
  const Runner runner(1);
  Settled settled(*proposed_, choose(*proposed_, networks, {}, runner), networks, runner);
  Outcome outcome{{kSeamNumbers}, {}, {}};
  if (united) {
    settled.unite_pieces();
    outcome.seen = {Settled::kVerdictNumbers, settled.describe_clusters()};
  } else {
    for (const Seam& seam : settled.seams) {
      settled.describe_seam(seam, outcome.seen.add());
      outcome.sides.insert(outcome.sides.end(), {seam.sides[0], seam.sides[1]});
    }
  }
  for (const Membership& member : settled.memberships) {
    outcome.labels.push_back(member.is_noise ? kNone : member.cluster);
  }
  return outcome;
}

}  // namespace dynaclust
