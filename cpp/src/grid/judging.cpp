#include "grid/judging.hpp"

#include <tuple>

namespace dynaclust {

using namespace constants;

Hearing::Hearing(const ScaleSpace& space, const Network& screen, Landscapes& landscapes,
                 const Runner& runner)
    : space_(space), landscapes_(landscapes) {
  std::vector<std::pair<const Landscape*, Region*>> all;
  for (Landscape& landscape : landscapes) {
    for (Region& region : landscape.regions) all.push_back({&landscape, &region});
  }
  runner.parallel_blocks(all.size(), 512, [&](std::size_t begin, std::size_t end) {
    screen.run(
        begin, end, kRegionNumbers,
        [&](std::size_t at, float* numbers) {
          describe_region(space, landscapes, *all[at].first, *all[at].second, numbers);
        },
        [&](std::size_t at, const float* odds) { all[at].second->odds = *odds; });
  });
  for (const auto& [landscape, region] : all) {
    const bool passes = region->odds > kScreenOdds;
    // Parents come first.
    region->candidate = passes                    ? static_cast<std::int32_t>(candidates_.size())
                        : region->parent == kNone ? kNone
                                                  : landscape->regions[region->parent].candidate;
    if (passes) candidates_.push_back({landscape, region});
  }
  compare_rivals(runner);
  find_what_is_usual();
}

// Each candidate meets those that hold its peak, on the coarser grids and the next finer ones.
void Hearing::compare_rivals(const Runner& runner) {
  constexpr int kFiner = 2;
  constexpr float kTwinRatio = 0.4f, kSpeckRatio = 3;  // In bits.
  using Best = Candidate::Best;
  // Equal odds are settled by the ratio, so that the order of the offers does not matter.
  const auto offer = [](Best& best, Best offered) {
    if (std::tie(offered.odds, offered.log_ratio) > std::tie(best.odds, best.log_ratio))
      best = offered;
  };
  // What is needed of each, close together: its odds, its log mass and the next that holds it.
  struct Rival {
    float odds, log_mass;
    std::int32_t above;
  };
  std::vector<Rival> rivals;
  for (const Candidate& candidate : candidates_) {
    const std::int32_t parent = candidate.region->parent;
    rivals.push_back({candidate.region->odds, lg(candidate.region->mass),
                      parent == kNone ? kNone : candidate.landscape->regions[parent].candidate});
  }
  std::vector<std::vector<std::array<Best, 2>>> within(runner.threads());
  runner.parallel_blocks(candidates_.size(), 256, [&](std::size_t begin, std::size_t end) {
    auto& parts_and_specks = within[Runner::worker()];
    parts_and_specks.resize(candidates_.size());
    for (std::size_t index = begin; index < end; ++index) {
      Candidate& own = candidates_[index];
      const int home = own.landscape->grid();
      int grid = std::min(home + kFiner, static_cast<int>(space_.grids.size()) - 1);
      std::int32_t neuron;
      while ((neuron = counterpart(space_, home, own.region->peak, grid)) == kNone) --grid;
      for (; grid >= 0; neuron = space_.grids[grid--].neurons[neuron].parent) {
        for (int at = 2 * kBands * grid; at < 2 * kBands * (grid + 1); ++at) {
          const Landscape& landscape = landscapes_[at];
          if (landscape.regions.empty() || landscape.region_of[neuron] == kNone) continue;
          for (auto other = landscape.regions[landscape.region_of[neuron]].candidate;
               other != kNone; other = rivals[other].above) {
            const float ratio = rivals[other].log_mass - rivals[index].log_mass;
            if (ratio > kTwinRatio) {
              offer(own.whole, {rivals[other].odds, ratio});
              offer(parts_and_specks[other][ratio > kSpeckRatio], {rivals[index].odds, -ratio});
            } else if (ratio > -kTwinRatio) {
              offer(own.twin, {rivals[other].odds, ratio});
              ++own.twins, own.twin_odds += rivals[other].odds;
            }
          }
        }
      }
    }
  });
  for (const auto& parts_and_specks : within) {
    for (std::size_t index = 0; index < parts_and_specks.size(); ++index) {
      offer(candidates_[index].part, parts_and_specks[index][0]);
      offer(candidates_[index].speck, parts_and_specks[index][1]);
    }
  }
}

float Hearing::log_width(const Candidate& candidate) const {
  return lg(candidate.region->spread) / 2 - float(candidate.landscape->grid());
}

void Hearing::find_what_is_usual() {
  believed_ = 1e-6;
  for (const Candidate& candidate : candidates_) {
    const double belief = probability(candidate.region->odds) / std::max(candidate.twins, 1.0f);
    const double mass = lg(candidate.region->mass), width = log_width(candidate);
    believed_ += belief;
    mass_.mean += belief * mass, mass_.deviation += belief * mass * mass;
    width_.mean += belief * width, width_.deviation += belief * width * width;
  }
  for (Spread* spread : {&mass_, &width_}) {
    spread->mean /= believed_;
    spread->deviation =
        std::sqrt(std::max(spread->deviation / believed_ - square(spread->mean), 0.0));
  }
}

void Hearing::describe(const Candidate& candidate, float* numbers) const {
  const Region& region = *candidate.region;
  describe_region(space_, landscapes_, *candidate.landscape, region, numbers);
  write_numbers<kNumbers - kRegionNumbers>(
      numbers + kRegionNumbers, region.odds, candidate.twin.odds, lg(candidate.twins + 1),
      candidate.twin_odds / std::max(candidate.twins, 1.0f), candidate.whole.odds,
      candidate.whole.log_ratio, candidate.part.odds, candidate.part.log_ratio,
      candidate.speck.odds, candidate.speck.log_ratio, lg(believed_ + 0.25),
      lg(region.mass) - mass_.mean, mass_.deviation, log_width(candidate) - width_.mean,
      width_.deviation);
}

void Hearing::judge(const Network& network, const Runner& runner) {
  runner.parallel_blocks(candidates_.size(), 256, [&](std::size_t begin, std::size_t end) {
    network.run(
        begin, end, kNumbers,
        [&](std::size_t at, float* numbers) { describe(candidates_[at], numbers); },
        [&](std::size_t at, const float* odds) {
          const Candidate& candidate = candidates_[at];
          candidate.region->odds = *odds;
          candidate.region->whole_odds = candidate.whole.odds;
          candidate.region->part_odds = candidate.part.odds;
        });
  });
}

void judge_by_prominence(Landscapes& landscapes) {
  for (Landscape& landscape : landscapes) {
    for (Region& region : landscape.regions) {
      const float margin = std::min(region.prominence, 2 * kSignificant - region.inner_prominence);
      region.odds = kClusterOdds + margin - kSignificant * (landscape.inhibited ? 3 : 1);
    }
  }
}

}  // namespace dynaclust
