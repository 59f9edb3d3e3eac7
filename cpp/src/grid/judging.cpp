#include "grid/judging.hpp"

#include <tuple>

namespace dynaclust {

using namespace constants;

Hearing::Hearing(const ScaleSpace& space, const Network& screen, Landscapes& landscapes,
                 const Runner& runner)
    : space_(space), landscapes_(landscapes) {
  const auto all = regions_by_place(landscapes);
  runner.parallel_blocks(all.size(), 256, [&](std::size_t begin, std::size_t end) {
    screen.run(
        begin, end, kRegionNumbers,
        [&](std::size_t at, float* numbers) {
          describe_region(space, landscapes, *all[at].first, *all[at].second, numbers);
        },
        [&](std::size_t at, const float* odds) { all[at].second->odds = *odds; });
  });
  Holders holders(landscapes.size());
  for (const auto& [landscape, region] : all) {
    if (region->odds <= kScreenOdds) continue;
    std::vector<std::int32_t>& own = holders[landscape - landscapes.data()];
    own.resize(landscape->regions.size(), kNone);
    own[region - landscape->regions.data()] = static_cast<std::int32_t>(candidates_.size());
    candidates_.push_back({landscape, region});
  }
  for (std::size_t at = 0; at < landscapes.size(); ++at) {
    std::vector<std::int32_t>& own = holders[at];
    for (std::size_t region = 0; region < own.size(); ++region) {
      for (auto above = landscapes[at].regions[region].parent;
           own[region] == kNone && above != kNone; above = landscapes[at].regions[above].parent) {
        own[region] = own[above];
      }
    }
  }
  compare_rivals(holders, runner);
  find_what_is_usual();
  const auto is_outdone = [](const Candidate& candidate) {
    const bool outdone = candidate.region->odds < candidate.twin.odds - kTwinMargin;
    if (outdone) candidate.region->odds = kScreenOdds;
    return outdone;
  };
  candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(), is_outdone),
                    candidates_.end());
}

// Each candidate meets those that hold its peak, on the coarser grids and the next finer ones.
void Hearing::compare_rivals(const Holders& holders, const Runner& runner) {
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
  rivals.reserve(candidates_.size());
  for (const Candidate& candidate : candidates_) {
    const std::int32_t parent = candidate.region->parent;
    rivals.push_back(
        {candidate.region->odds, lg(candidate.region->mass),
         parent == kNone ? kNone : holders[candidate.landscape - landscapes_.data()][parent]});
  }
  std::vector<std::vector<std::array<Best, 2>>> within(runner.threads());
  runner.parallel_blocks(candidates_.size(), 128, [&](std::size_t begin, std::size_t end) {
    auto& parts_and_specks = within[Runner::worker()];
    parts_and_specks.resize(candidates_.size());
    for (std::size_t index = begin; index < end; ++index) {
      Candidate& own = candidates_[index];
      int grid = own.landscape->grid();
      std::int32_t neuron = own.region->peak;
      for (int step = 0; step < kFiner && space_.grids[grid].neurons[neuron].is_split(); ++step) {
        neuron = space_.grids[grid++].neurons[neuron].heaviest_child;
      }
      for (; grid >= 0; neuron = space_.grids[grid--].neurons[neuron].parent) {
        for (int at = kLandscapesPerGrid * grid; at < kLandscapesPerGrid * (grid + 1); ++at) {
          if (holders[at].empty() || landscapes_[at].region_of[neuron] == kNone) continue;
          for (auto other = holders[at][landscapes_[at].region_of[neuron]]; other != kNone;
               other = rivals[other].above) {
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
  runner.parallel_blocks(candidates_.size(), 128, [&](std::size_t begin, std::size_t end) {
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

void judge_by_prominence(Landscapes& landscapes, int scale) {
  for (Landscape& landscape : landscapes) {
    for (Region& region : landscape.regions) {
      const float margin = std::min(region.prominence, 2 * kSignificant - region.inner_prominence);
      // The first landscape's one region is a last resort.
      region.odds = landscape.scale == scale ? kClusterOdds + margin - kSignificant : -1e30f;
    }
  }
}

}  // namespace dynaclust
