// The hand-set constants of the way from rows to sites.
#pragma once

#include <cstddef>

namespace dynaclust::constants {

// One pass keeps this many distinct rows. Past that it keeps a sample, of at most the second.
inline constexpr std::size_t kExactSites = 32768, kSampledSites = 4096;
// Rows farther from the median than this many times its usual distance do not set the frame.
inline constexpr double kStrayDistance = 100;

// Fewer values than this in a column are categories, and their gaps are real.
inline constexpr std::size_t kFewestRoundedValues = 5;
// Neighbouring steps of a rounded column differ by less. The first of log(1 + count) differ
// by 1.71.
inline constexpr double kStepRatio = 1.75;
// The share of the sites, and the number, that make a pile at a column's limit.
inline constexpr double kPileShare = 0.01, kFewestInPile = 8;
// This share of the sites, or this many if that is more, can be too heavy to be heard in full.
inline constexpr double kLoudShare = 0.01, kLoudSites = 10;

// The sample's rows in a leaf, which comes to some 300 leaves and 20,000 cells.
inline constexpr std::size_t kSampledPerLeaf = 24;
// Cells stand for their rows only where they hold this many on average.
// Below the second multiple of that, finer cells would not.
inline constexpr double kFewestPerCell = 2, kThinlyFilled = 3;
// A cell is a peak at this multiple of what its neighbours imply, and three standard deviations
// more.
inline constexpr float kPeakRatio = 1.5;
// The kernel can bridge a gap of this many cells, if it runs aslant. A leaf has such gaps if their
// depths, beyond three standard deviations each, add up to the second.
inline constexpr int kWidestGap = 5;
inline constexpr float kPlainGaps = 6;
// Curvature of up to this share of the counts is not taken for clumps.
inline constexpr float kSmoothShare = 0.1f;

}  // namespace dynaclust::constants
