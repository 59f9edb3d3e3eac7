// Every tuned constant of the automatic method on a grid, with its reason. Arrays have an entry for
// each number of dimensions. Levels are effective counts, and a kernel is the volume that one
// covers.
#pragma once

#include <algorithm>
#include <cstddef>

namespace dynaclust::heuristics {

// --- From rows to sites

// Up to here a census fits the cache, and binning each distinct row is quicker than a second pass.
inline constexpr std::size_t kExactSites = 32768;
// Enough to see rounding and copies in more rows than that.
inline constexpr std::size_t kSampledSites = 4096;
// Fewer evenly spaced values are more likely categories than rounding.
inline constexpr std::size_t kFewestRoundedValues = 5;
// So many heavy sites can be real spikes, such as zeros or a saturated detector.
inline constexpr std::size_t kBelievedSpikes = 10;
// Such a spike is among other rows if several lie within this share of the data's extent, or
// within the sites' mean spacing.
inline constexpr double kSpikeReach = 0.03;
// On a lattice, a node with more than this times its neighbours' count is taken for a cluster.
inline constexpr double kLoudestRepeat = 100;
// The lattice that rows are counted on stays within the last-level cache until they are very many.
inline constexpr double kMostCountingNodes = 1 << 22;
inline double counting_nodes(double observations, int dimensions) {
  const double fewest[] = {1 << 14, 1 << 18, 1 << 20};
  return std::clamp(observations / 32, fewest[dimensions - 1], 4 * fewest[dimensions - 1]);
}

// --- The ladder

// The narrowest blur that the grid leaves no pattern in.
inline constexpr double kBandwidthCells = 1.3;
// The first rung has this many cells along the longest side: just enough to show two peaks.
inline constexpr double kCoarsestCells = 7.35;
inline constexpr int kMostRungs = 40;
// Past this size it is cheaper to divide the data and give each part its own grids.
inline constexpr double kMostCells[] = {1 << 14, 1 << 19, 1 << 20};
// The cells that a rung may have with no sign of finer structure, in case a few sites have some.
inline double cheap_cells(std::size_t sites, int dimensions, double work_share) {
  const double most[] = {1 << 11, 1 << 17, 1 << 18}, per_site[] = {8, 8, 64},
               fewest[] = {1000, 1000, 4000};
  const int entry = dimensions - 1;
  return fewest[entry] + std::min(per_site[entry] * sites, most[entry] * work_share);
}
// A Gaussian sharpens by this much at a bandwidth of about 0.4 of its own width.
inline constexpr double kResolvedSharpening = 0.1;
// With fewer kernels, clumping is too noisy to act on.
inline constexpr double kClumpingArea = 100;
// No valley can be significant between levels lower than this many observations.
inline constexpr double kFewestInKernel = 3;
// Two clusters and a valley take at least this many kernels.
inline constexpr double kFewestKernels = 3;
// A level that is good to about 30%, for memberships.
inline constexpr double kSmoothLevel = 12;

// --- The field, with tau = 1 and an input of 1 at the 90th percentile of the level

// A cell ignites at about log(1 + 1 / input), so the last step lights an input of 0.004.
inline constexpr int kSteps = 24;
inline constexpr double kTimeStep = 0.25;
inline constexpr float kEndTime = 7;
inline constexpr float kInitialState = -1;
inline constexpr double kRestingLevel = 0.003;
// Inhibition must at least balance excitation, or fronts run through the valleys.
inline constexpr double kExcitation = 0.1;
inline constexpr double kInhibition = 0.1;
inline constexpr double kExcitationCells = 1.3;
inline constexpr double kInhibitionCells = 2.2;
inline constexpr double kLateralReach = 2.5;
// Less than the blur leaves at the end of its reach from one observation.
inline constexpr float kEmptyLevel = 1e-3f;

// --- Splits. The bars are set so that about 2% of structureless clouds pass them.

// A cluster has a few observations, and more where there are many to pick a few from.
inline constexpr double kFewestInCluster = 4;
inline constexpr double kFewestPerRoot = 0.1;
// A region's height lies this far from its body to its peak, which is noisier.
inline constexpr double kPeakShare = 0.07;
// The root of a count near zero varies less than it seems to.
inline constexpr double kSoftening = 1.15;
// The grid and the edges of a shape make valleys this deep, however many rows there are.
inline constexpr double kRipple = 0.09;
// A border counts in full as valley down to half of the saddle's level.
inline constexpr double kNearSaddle = 2;
// Evenly spaced sites are believed to be less noisy, beyond this much doubt and up to a point.
inline constexpr double kDispersionDoubt = 1.5;
inline constexpr double kLeastDispersion = 0.5;
// The bar is kBar plus a rate times the log of the kernels that chance had to choose from.
inline constexpr double kBar = 0.05;
inline constexpr double kBarPerTry = 0.35;
inline constexpr double kBarIfThin = 0.62;
inline constexpr double kThinnessOfLine = 2.5;
// Each isolated cluster is tested again on its own, so that test must seldom err.
inline constexpr double kBarIfIsolated = 0.25;
inline constexpr double kIsolatingDepth = 0.2;
// A group's first split claims that it has any structure at all.
inline constexpr double kFirstSplitSpare = 0.5;
// A plateau's credit is this times log(contrast) times log(its size over that of a chance bump).
inline constexpr double kPlateauCredit = 0.75;
inline constexpr double kMostContrast = 10;
inline constexpr double kContrastSoftening = 0.5;
inline constexpr double kKernelsInBump = 2.5;
inline constexpr double kPlateauShare = 0.01;  // Of its neighbour's weight.
// Anything less is as likely a piece of that neighbour's tail.
inline constexpr double kBarIfSpeck = 0.7;
// Below one standard deviation, evidence only breaks ties between splits that must be made.
inline constexpr double kForcedDoubt = 0.05;
inline constexpr int kForcingAttempts = 5;
// A row this far below its cluster's peak is at least 2.9 standard deviations out.
inline constexpr double kOutskirts = 0.015;
// Bounds the work on data that is clumped at every scale.
inline constexpr int kDeepest = 32;

// --- Curves

// Three rungs on, a line still sharpens by 1 and a blob that could be split by about 0.1.
inline constexpr std::size_t kCurveRungs = 3;
inline constexpr double kCurveSharpening = 0.5;
// The highest saddle, as a share of the height, that is a gap in a curve.
inline constexpr double kCurveDepth = 0.15;
// Two pieces, each this many kernels long, meet end to end if their border is short and nearly as
// high as their saddles.
inline constexpr double kCurveKernels = 8;
inline constexpr double kGapLength = 4;
inline constexpr double kGapNearness = 0.2;

// --- Spikes on a broad cloud

// The spike is much the higher and beyond doubt; its host is flat, thick and at least as heavy.
inline constexpr double kSpikeContrast = 1.8;
inline constexpr double kSpikeProminence = 4;
inline constexpr double kSpikeSpare = 5;
inline constexpr double kHostFlatness = 0.6;
inline constexpr double kHostThinness = 1.6;
inline constexpr double kHostMass = 0.9;
// At this multiple of the saddle's level, a row is about as likely to be the spike's as not.
inline constexpr double kSpikeFoot = 1.7;

// --- Wide fields

// Groups are far apart if they are points on a rung with this many cells along a side, and their
// saddles are this low. Each look then narrows the view about four times.
inline constexpr double kFarApartCells = 45;
inline constexpr double kFarApartDepth = 0.03;
// One or two rows alone are always strays, and up to ten are if they are a small share.
inline constexpr double kLoneMass = 2.5;
inline constexpr double kStrayMass = 10;
inline constexpr double kStrayShare = 0.02;
// A core is worth a closer look if its level could bear finer rungs and its sides are this short.
inline constexpr double kCoreLevel = 40;
inline constexpr double kCoreSide = 0.3;
// A tile's background can be seen one site at a time within kMostCells.
inline constexpr double kTileMass[] = {8192, 8192, 4096};
inline constexpr double kFewestPartsInTile = 3;
inline constexpr double kTiledArea = 500;
// Past this, grids for each of a tile's many islands would take ten times the memory of the rows.
inline constexpr double kTilesInVastField = 48;
inline constexpr std::size_t kManyIslands = 30;

// --- Finding a background

// The level that one close neighbour, or a few farther ones, make.
inline constexpr double kFewNeighbours = 2.5;
// Fewer sites than this are the ones that set the box, and say nothing of what fills it.
inline constexpr double kFewestInBackground = 12;
// The kernels that must fit across the box for its evenness to mean anything.
inline constexpr double kRoomKernels = 3.5;
inline constexpr double kSlabKernels = 1.5;  // Across the thinnest of three sides.
// On finer rungs any smooth density looks even.
inline constexpr double kLeastTestableLevel = 0.4;
// Odds of 400 to 1, as several rungs are tried.
inline constexpr double kEvenness = 6;
// A background that fills only part of the box must show a surplus too, and cover this much.
inline constexpr double kPartEvenness = 5;
inline constexpr double kLeastCover = 0.2;
// Times the root of the level: the sites in a kernel where Gaussian tails have that level.
inline constexpr double kLonelyInTail[] = {1.9, 1.45, 1.45};
inline constexpr double kSurplus = 2;
// A Gaussian's tail covers the same area in each octave; a plateau must cover far more.
inline constexpr double kPlateauRatio = 3;
inline constexpr std::size_t kPlateauRungs = 4;
inline constexpr double kPlateauKernels = 30;
// At twice the background's level, a site is as likely to be a cluster's as not.
inline constexpr double kAboveBackground = 2;
// More sites than chance gives must stand this many standard deviations above that.
inline constexpr double kDenseHeight = 2.4;
inline constexpr double kDenseShare = 0.03;
// A background is heavy if it is this share of the data, judged where its level is about this.
inline constexpr double kHeavyShare = 0.25;
inline constexpr double kHeavyLevel = 0.7;
// Patches and wide blobs sharpen by half of this on that rung.
inline constexpr double kClumpSharpening = 0.35;
// At a level of 3 or more a background has no long gaps of half its density.
inline constexpr double kMoatLevel = 3;
inline constexpr double kMoatDepth = 0.5;
// Above this level a background is smooth enough that finer rungs add nothing.
inline constexpr double kAmpleBackground = 12;

// --- Clusters in a background. "Levels" multiply the background's level; "counts" add to it.

// The likelihood that picks the bandwidth: its sample, the rungs tried past its best, and the
// least that a site is given.
inline constexpr std::size_t kLikelihoodSites = 1024;
inline constexpr std::size_t kLikelihoodPatience = 3;
inline constexpr double kLikelihoodFloor = 1.77;
// A true likelihood has 1 here. Less favours finer rungs, which part clusters that touch.
inline constexpr double kOverfitPenalty = 0.46;
// How strongly a cluster is drawn to the usual bandwidth.
inline constexpr double kUsualPull = 6;
inline constexpr double kUsualRange = 1.5;
// Islands are for backgrounds too sparse for a valley to be significant.
inline constexpr double kIslandLevel = 5;
// An island's saddle is below the shore, and its peak is held against a little more than the
// background, or a share of the saddle.
inline constexpr double kShoreLevels = 4;
inline constexpr double kShoreCounts = 5.4;
inline constexpr double kIslandContrast = 1.4;
inline constexpr double kIslandSaddle = 0.56;
// Its bar rises with the log of the kernels for each island found.
inline constexpr double kIslandBar = 0.15;
inline constexpr double kIslandBarPerTry = 0.55;
inline constexpr double kLeastIslandBar = 1;
// Specks in a tail weigh up to about this times the root of their neighbour's peak.
inline constexpr double kSpeckPerRoot = 0.5;
// A neighbouring basin belongs to a cluster if their saddle is above what a background gives.
inline constexpr double kLinkLevels = 3.25;
inline constexpr double kLinkCounts = 2.3;
// A member's level, from other sites, is above the background and what blur spills from the peak.
inline constexpr double kFloorLevels = 2.1;
inline constexpr double kSpillOfPeak = 0.03;
// Of its peak: a cluster keeps at least its top.
inline constexpr double kHighestFloor = 0.75;

}  // namespace dynaclust::heuristics
