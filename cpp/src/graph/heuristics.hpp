// Every tuned constant of the field on a graph. They were chosen on the tuning tables and the
// generators under bench/wide, and on the public `wide`, `shapes` and `null` sets.
#pragma once

#include <cstddef>

namespace dynaclust::graph {

// Links.

// A neuron's length scale is its mean distance to this share of its neighbours.
constexpr double kScaleShare = 0.5;
// A link grows with each end's mass to this power. The flow across a front would follow the
// density at 0.5, but then the commonest rows of a discrete table pull away from their neighbours.
constexpr double kMassPower = 0.25;

// The ladder. A small graph is run on several shares of its neighbours, since one run's verdict on
// a marginal neck is partly luck.
constexpr double kRungStep = 0.85;

// The input.

// Enough neighbours, and steps of diffusion, for the density to be right to about 15%.
constexpr std::size_t kDensityNeighbours = 16;
constexpr int kSmoothingSteps = 2;
// The share of the neighbours that the dimension is read from. The nearest see only the jitter
// about a curve, and the farthest run off the edge of a small cluster.
constexpr double kDimensionShare = 0.5;

// Ignition.

// With this least input, and the inhibition below, every neuron fires within the steps.
constexpr float kLeastInput = 0.1f;
constexpr int kSteps = 48;
constexpr float kTimeStep = 0.125f;
// Much more excitation lets a front from a dense cluster cross a neck before a thin one ignites.
constexpr float kExcitation = 0.3f;
constexpr float kInhibitionShare = 0.25f;
// A peak fires before this many nearest neighbours. Few make small basins, which seldom straddle.
constexpr std::size_t kPeakNeighbours = 2;

// Competition.

// A region's excitation is divided by its mean excitation of itself, to this power. Without that,
// the largest region of a many-dimensional cloud takes all the rest.
constexpr double kSelfInhibition = 0.75;
constexpr double kLeastCohesion = 0.05;  // Or a lone neuron would outbid every region.
constexpr std::size_t kTurns = 3;
constexpr int kSweeps = 3;  // On each rung; later rungs finish the work.
constexpr int kSplitSweeps = 8;
// The volume below which regions merge starts at a few neurons, and grows by this factor a rung.
constexpr double kFirstLimit = 4;
constexpr double kGrowth = 2;

// Evidence. A region stands out if
//   (sqrt(leak) + kChance)^2 < girth * share^kSharePower / sqrt(length)
//                              / (1 + kDimensionCost / dimension).

// Pieces of structureless clouds stay just above this. Chance makes deeper necks in fewer
// dimensions: a quarter of the girth on a line, and next to none in twenty.
constexpr double kDimensionCost = 3;
constexpr double kChance = 0.2;
// A long, thin region has many places for a chance neck. Length is volume over girth, in
// units of this, and at least 1.
constexpr double kCompactLength = 50;
// A small region is one of many tries, and seldom what a user means by a cluster. The floor keeps
// the test from tightening without end as the rows grow.
constexpr double kSharePower = 0.2;
constexpr double kLeastShare = 0.03;
constexpr double kLeakiest = 0.5;  // No girth is as much as half the volume.
constexpr int kDepthSteps = 4;
constexpr double kGirthFrom = 0.35;
constexpr double kGirthTo = 0.65;
// It also stands out if its densest quarter is about twice as dense as any neuron on its border.
constexpr double kProminence = 0.7;
// And a neck must be twice as narrow if the summit is not even a tenth denser.
constexpr double kLevel = 0.1;
// Both hold only below this dimension. Above, a small change of reach is a vast one of density.
constexpr double kFewDimensions = 2.5;
constexpr double kSummitShare = 0.25;
constexpr double kBorderShare = 0.2;  // Of a border neuron's input, from other regions.
// Among a million sites a few dozen can huddle by chance, so the least size grows with their root.
constexpr double kFewestSites = 5;
constexpr double kFewestPerRoot = 0.05;
constexpr std::size_t kCandidates = 3;  // Cuts tried in each region.

// The tree.

// Splits that miss by this little (a log ratio) are the first offered when more are asked for.
constexpr double kNearMiss = 0.5;
constexpr std::size_t kMostNearMisses = 16;
// After those, a class that links cannot find is more often small and outlying than half of a
// cluster, so mass counts for far less than in Ward's method.
constexpr double kPartMassPower = 0.2;
constexpr std::size_t kFewRegions = 48;  // Few enough to compare every pair at every merge.
constexpr std::size_t kManyParts = 2048;

// Noise, by a site's reach as a multiple of that of its cluster's core.

constexpr double kCoreShare = 0.25;
constexpr double kFarthestMember = 6;
// Clusters that meet at least this far out meet in a background: in a plane, one of a ninth of the
// core's density. A member must then be denser than the background, by twice in a plane.
constexpr double kFarOut = 3;
constexpr double kOverBackground = 1.4;
// In a plane, a thin region beside a dense one is background. In more dimensions it is often a
// diffuse class, unless it touches several dense ones.
constexpr int kSurrounded = 3;
constexpr double kFaintLeak = 0.05;  // Of its girth: a region that leaks less touches nothing.
// A spike has this many times the usual mass, and no neighbour within this many usual reaches.
constexpr double kSpikeMass = 10;
constexpr double kSpikeGap = 2;

}  // namespace dynaclust::graph
