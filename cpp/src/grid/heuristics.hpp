// Every tuned constant of the automatic method on a grid, with its reason.
#pragma once

#include <algorithm>
#include <cstddef>

namespace dynaclust::heuristics {

// --- Rows to sites

inline constexpr std::size_t kExactSites = 32768;
inline constexpr std::size_t kSampledSites = 4096;
inline constexpr std::size_t kFewestRoundedValues = 5;
inline constexpr std::size_t kBelievedSpikes = 10;
inline constexpr double kMostCountingNodes = 1 << 22;
inline double counting_nodes(double observations, int dimensions) {
  const double fewest[] = {1 << 14, 1 << 18, 1 << 20};
  return std::clamp(observations / 32, fewest[dimensions - 1], 4 * fewest[dimensions - 1]);
}

// --- The ladder

inline constexpr double kBandwidthCells = 1.3;
inline constexpr double kKernelWidth = 4.83;
inline constexpr double kCoarsestCells = 7.35;
inline constexpr int kMostRungs = 40;
inline constexpr double kMostCells[] = {1 << 14, 1 << 19, 1 << 21};
inline constexpr double kCheapPerSite = 8;
inline double cheap_cells(std::size_t sites, int dimensions, double work_share) {
  const double most[] = {1 << 11, 1 << 17, 1 << 18},
               per_site = kCheapPerSite * (dimensions > 2 ? 8 : 1);
  return std::min(per_site * sites, most[dimensions - 1] * work_share) +
         (dimensions > 2 ? 4000 : 1000);
}
inline constexpr double kResolvedSharpening = 0.1;
inline constexpr double kClumpingArea = 100;
inline constexpr double kFewestNeighbours = 1.5;
inline constexpr double kFewestInKernel = 3;

// --- The field

inline constexpr int kSteps = 48;
inline constexpr double kTimeStep = 0.125;
inline constexpr float kEndTime = 7;
inline constexpr float kInitialState = -1;
inline constexpr double kRestingLevel = 0.003;
inline constexpr double kExcitation = 0.1;
inline constexpr double kInhibition = 0.1;
inline constexpr double kExcitationCells = 1.3;
inline constexpr double kInhibitionCells = 2.6;
inline constexpr double kLateralReach = 3;
inline constexpr float kEmptyLevel = 1e-3f;

// --- Splits

inline constexpr double kFewestExcited = 4;
inline constexpr double kSoftening = 1.45;
inline constexpr double kRipple = 1.05;
inline constexpr double kValleyPower = 0.43;
inline constexpr double kPeakShare = 0.11;
inline constexpr double kBar = 0.5;
inline constexpr double kBarPerArea = 0.62;
inline constexpr double kBarPerShare = 0.08;
inline constexpr double kDepthPower = 1;
inline constexpr double kEvidencePower = 0.7;
inline constexpr double kAreaPower = -0.06;
inline constexpr double kForcedMass = 1;
inline constexpr double kForcedArea = 0;
inline constexpr double kInnerBar = 0;
inline constexpr double kNaturalCount = 12;

// --- Groups far apart

inline constexpr double kTightSharpening = 0.5;
inline constexpr double kTightCells = 24;
inline constexpr double kIslandLevel = 3;
inline constexpr double kStrayShare = 0.02;
inline constexpr double kStrayMass = 10;
inline constexpr int kDeepest = 32;
inline constexpr double kTileMass[] = {16384, 16384, 4096};

// --- Background

inline constexpr double kFewNeighbours = 2.5;
inline constexpr double kFewestInBackground = 12;
inline constexpr double kLeastTestableLevel = 0.4;
inline constexpr double kBoxEvenness = 3.5;
inline constexpr double kPartEvenness = 2;
inline constexpr double kPartSurplus = 2;
inline constexpr double kLonelyInTail = 1.45;
inline constexpr double kPlateauKernels = 30;
inline constexpr double kPlateauRatio = 3;
inline constexpr double kDenseHeight = 2.4;
inline constexpr double kDenseShare = 0.05;
inline constexpr double kBackgroundFloor = 1.7;
inline constexpr double kCoarseFavour = 0.017;
inline constexpr double kMoatLevel = 3;
inline constexpr double kMoatDepth = 0.5;
inline constexpr double kIslandShift = 1;
inline constexpr double kIslandBar = 2;
inline constexpr double kIslandBarPerArea = 0.1;
inline constexpr double kIslandContrast = 1.2;
inline constexpr double kIslandSaddle = 0.5;
inline constexpr double kShoreA = 3.5;
inline constexpr double kShoreB = 3;
inline constexpr double kLinkA = 2.2;
inline constexpr double kLinkB = 2.6;
inline constexpr double kFloorA = 1.05;
inline constexpr double kFloorB = 0;
inline constexpr double kFloorPeak = 0.04;

}  // namespace dynaclust::heuristics
