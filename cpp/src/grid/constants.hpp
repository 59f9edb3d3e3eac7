// The hand-set constants of the grid. The networks were trained with these values, so train them
// again after changing one.
#pragma once

namespace dynaclust::constants {

// The wider kernel's radius, in cells. Less loses proposals to the cells' shape; more costs links.
inline constexpr float kRadius = 2.4f;
// A cell is looked into while it has this many neighbours, as the narrower kernel counts them.
inline constexpr float kNeighboursToSplit = 2.5f;
// A site's own density is that at which it has this many.
inline constexpr float kOwnNeighbours = 4;
// Added to counts before their logarithm, so that none is minus infinity.
inline constexpr float kCountFloor = 0.3f;
// Counts saturate here, so that more rows of one distribution soon look the same.
inline constexpr float kAmpleCount = 1000;

// The lateral inhibition's total weight, and the Euler steps that the inhibited field takes.
inline constexpr float kInhibition = 4;
inline constexpr int kFieldSteps = 2;
// A link that the kernel weighs less than the first is not climbed, and one under the second
// crosses a gap, in which the density dips.
inline constexpr float kClimbedLink = 0.1f, kFullLink = 0.4f;

// A region is proposed if it has this many rows and this prominence, in standard deviations.
inline constexpr float kFewestRows = 2.9f, kLeastProminence = 0.7f;
// One with fewer rows than the first must also be this unlikely in its surroundings, in bits.
inline constexpr float kHandful = 20, kLeastSurprise = 4;
// It must have fallen to this share of its peak wherever its grid ends.
inline constexpr float kMostAtFrontier = 0.3f;
// It must also be this much more prominent than its parts, or next take in this share more.
inline constexpr float kProminenceGain = 1.25f, kLargeSibling = 0.1f;

// The screen's log odds, in bits, above which the judge hears a region.
inline constexpr float kScreenOdds = -7;
// It is not heard if one much like it has this many bits more.
inline constexpr float kTwinMargin = 2;
// The judge's log odds, in bits, at which a region is a cluster. At the second it is so sure that
// the region may lie within another as sure, if that is this many times larger.
inline constexpr float kClusterOdds = -3, kSureOdds = 0, kHostRatio = 4;
// A region is passed over once this share of it is taken.
inline constexpr float kMostTaken = 0.33f;
// A seam that is this many bits less dense than both its sides stays open, unheard.
inline constexpr float kDeepestSeam = 7;
// At these odds of being one, in bits, a piece may unite two larger ones.
inline constexpr float kPlainOdds = 2;
// To report a patch of noise is this many times as bad as to lose a cluster.
inline constexpr float kFalseAlarm = 2;
// With the user's bandwidth the judge is not asked, and a cluster needs this prominence.
inline constexpr float kSignificant = 2;
// Its members are this many bits denser than its border, or than the blur so many scales wider.
inline constexpr float kHotspot = 0.5f;
inline constexpr int kSurroundings = 9;
// A cluster's bandwidth is the likeliest, leaning this far towards larger counts.
inline constexpr float kSmoothingBias = 0.12f;

// The smaller side of a split has between these shares of the whole.
inline constexpr float kLeastPart = 0.01f, kLargestPart = 0.6f;
// How much a doubling of size counts, in bits, in the order of splits and in that of merges.
inline constexpr float kSplitSizePower = 0.25f, kMergeSizePower = 0.8f;
// How much the odds count in them: those on the cluster that is split, and those on the seam.
inline constexpr float kOddsPower = 0.5f;
// The dial: the strength of the merges that are made at once below 1, and of the splits that are
// made at once above it, and the bits by which both change as the resolution doubles.
inline constexpr float kWeakestMerge = 1, kWeakestSplit = -3, kDialBits = 2.5f;

}  // namespace dynaclust::constants
