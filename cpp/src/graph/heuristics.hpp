// Every hand-set constant of the field on a graph. After changing one that bears on the regions or
// their description, train the networks again with bench/wide/train.py.
#pragma once

#include <cstddef>

namespace dynaclust::graph {

// Sites and links.

// A link fades at the distance to this many neighbours, so a group of one more can stand apart.
constexpr std::size_t kNearNeighbours = 3;
// Enough, with two steps of diffusion, for the density to be right to about 20%.
constexpr std::size_t kDensityNeighbours = 12;
// The share of a link's weight that it has only if each end lists the other.
constexpr float kMutualShare = 0.3f;
// A stray's nearest neighbours are this many times as far as their own.
constexpr float kStrayGap = 6;
// A heap is one site of at least this many rows, which lies apart: by this many halvings of the
// density, or by kStrayGap / 2 in distance.
constexpr double kHeapRows = 5;
constexpr double kHeapHalvings = 8;
// Among more sites than this, weights that are all large are not taken for heaps.
constexpr std::size_t kFewKinds = 100;

// Ignition.

// With this least input, and the inhibition below, every neuron fires within the steps.
constexpr float kLeastInput = 0.1f;
constexpr int kSteps = 48;
constexpr float kTimeStep = 0.125f;
// Much more excitation lets a front from a dense cluster cross a neck before a thin one ignites.
constexpr float kExcitation = 0.3f;
constexpr float kInhibition = 0.25f;
// A peak fires before this many nearest neighbours. Few make small basins, which seldom straddle.
constexpr std::size_t kPeakNeighbours = 2;

// Proposals.

// A region's excitation of itself is divided by its volume to this power. Much less lets the
// largest region of a many-dimensional cloud take all the rest.
constexpr double kSelfInhibition = 0.7;
constexpr int kSweeps = 4;
// Among more sites than this, borders settle along the strong links alone, and in fewer stages.
// That saves a third of the time, and would cost a smaller set about 0.01 in agreement.
constexpr std::size_t kManySites = 50'000;
// The borders within regions of fewer basins than this have little left to settle.
constexpr std::size_t kBasinsPerRegion = 5;
// Regions merge by the weight between them, over their volumes to this power.
constexpr double kVolumePower = 0.9;
// There is a tree for each of these. In it, a link also counts as the spacing of the rows there to
// minus this power. The first suits classes of unlike density, and the second a dense cluster
// inside a broad one. More trees, on fewer neighbours or other inhibitions, score no better.
constexpr double kDensityPowers[]{0, 6};

// The choice. An affinity is the chance that two rows across a boundary are of one kind.

// Past this, the first judge's log odds count double: on data so plain, the second only guesses.
constexpr float kSure = 1;
// Parting pairs of rows raises the adjusted Rand index if their affinity is under t + a (1/2 - t),
// where t is the share of all pairs that belong together and a is the index. This is its usual
// value.
constexpr double kUsualAgreement = 0.6;
// A boundary of this strength is plain, and distance orders such boundaries better than the judge.
constexpr float kPlain = 1.5f;
// A gap is plain, whatever the judge says, if it is twice the spacing on each side and then as wide
// again as this many halvings of the density would make that.
constexpr double kVoidBits = 4;
// A side with less than this share of the other's mass does not hold up the splits of that.
constexpr double kFringeShare = 0.2;
// Of the boundaries that fall short, one with twice the rows behind it is this many bits stronger.
constexpr float kBitsPerDoubling = 0.2f;
// And one comes last if it parts off fewer sites than this, or less than this share.
constexpr double kCrumbSites = 10;
constexpr double kCrumbShare = 0.02;
// A split's resolution is this power of the odds against it times the count that it brings, each as
// a multiple of the default's.
constexpr double kDialPower = 0.4;

// A thin cluster can be background only if another lies within it: if the squared distance between
// them is under this multiple of its own mean square radius. Most of an evenly filled box is.
constexpr double kSurrounds = 1.5;

}  // namespace dynaclust::graph
