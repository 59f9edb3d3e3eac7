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
// Regions merge by the weight between them, over their volumes to this power.
constexpr double kVolumePower = 0.9;
// There is a tree for each of these. In it, a link also counts as the spacing of the rows there to
// minus this power. The first suits classes of unlike density, and the second a dense cluster
// inside a broad one. More trees, on fewer neighbours or other inhibitions, score no better.
constexpr double kDensityPowers[]{0, 6};

// The choice. An affinity is the chance that two rows across a boundary are of one kind.

// A boundary stands below this affinity.
constexpr double kStands = 0.42;
// Trees are compared at this one, so that splits which nearly stand count too.
constexpr double kNearlyStands = 0.55;
// Below this a boundary is plain, and distance orders such boundaries better than the judge does.
constexpr double kPlain = 0.1;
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

// A thin cluster can be background only if another lies within it: if the squared distance between
// them is under this multiple of its own mean square radius. Most of an evenly filled box is.
constexpr double kSurrounds = 1.5;

}  // namespace dynaclust::graph
