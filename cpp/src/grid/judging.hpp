// How likely each region is to be a cluster. A small network screens them all. The judge then
// hears those that pass, and also what the screen thought of their rivals.
#pragma once

#include "base/network.hpp"
#include "grid/proposals.hpp"

namespace dynaclust {

// A region that passed, and the screen's odds on the others at its place.
struct Candidate {
  const Landscape* landscape;
  Region* region;
  struct Best {
    float odds = constants::kScreenOdds, log_ratio = 0;  // The ratio is of its mass to this one's.
  };
  Best whole = {}, part = {}, speck = {}, twin = {};
  float twins = 0, twin_odds = 0;  // Their number, and the sum.
};

class Hearing {
 public:
  static constexpr int kNumbers = kRegionNumbers + 15;

  // Sets every region's odds to the screen's. Of several much alike, only the best are heard.
  Hearing(const ScaleSpace& space, const Network& screen, Landscapes& landscapes,
          const Runner& runner);

  const std::vector<Candidate>& candidates() const { return candidates_; }
  void describe(const Candidate& candidate, float* numbers) const;
  // Sets the candidates' odds to the judge's.
  void judge(const Network& network, const Runner& runner);

 private:
  struct Spread {
    double mean = 0, deviation = 0;
  };
  // For each region of each landscape, the least candidate that holds it or is it.
  using Holders = std::vector<std::vector<std::int32_t>>;
  void compare_rivals(const Holders& holders, const Runner& runner);
  void find_what_is_usual();
  float log_width(const Candidate& candidate) const;

  const ScaleSpace& space_;
  const Landscapes& landscapes_;
  std::vector<Candidate> candidates_;
  // Of the clusters that the screen believes in: their number, log mass and log width.
  double believed_ = 0;
  Spread mass_, width_;
};

// For a bandwidth that the user set: the clusters are its significant peaks.
void judge_by_prominence(Landscapes& landscapes, int scale);

}  // namespace dynaclust
