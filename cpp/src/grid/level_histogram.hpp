// Weight by level, in bins of about an eighth of an octave.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace dynaclust {

class LevelHistogram {
 public:
  static constexpr int kOctave = 8, kBins = 44 * kOctave;

  // The leading bits of a float are its logarithm, near enough. The first bin starts at 1/16.
  static int bin_of(float level) {
    std::int32_t bits;
    std::memcpy(&bits, &level, sizeof bits);
    return std::clamp((bits >> kShift) - kFirstBin, 0, kBins - 1);
  }

  void add(float level, float weight) { weights_[bin_of(level)] += weight; }

  double weight_in(int begin, int end) const {
    return std::accumulate(weights_ + begin, weights_ + end, 0.0);
  }

  // The level below which this much of the weight lies.
  float level_at(double weight) const {
    int bin = 0;
    while (bin < kBins - 1 && (weight -= weights_[bin]) > 0) ++bin;
    const std::int32_t bits = (bin + kFirstBin) << kShift | 1 << (kShift - 1);
    float level;
    std::memcpy(&level, &bits, sizeof level);
    return level;
  }

 private:
  static constexpr int kShift = 20, kFirstBin = 123 * kOctave;
  double weights_[kBins] = {};
};

}  // namespace dynaclust
