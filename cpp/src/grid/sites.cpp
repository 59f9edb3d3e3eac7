#include "grid/sites.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

// The step that a column's values were rounded to, or 0. Rounding shows as a commonest gap that is
// also the least, among enough values for that to be no accident.
double rounding_step(const std::vector<Site>& sites, int axis) {
  std::vector<double> values;
  const std::size_t stride = 1 + sites.size() / heuristics::kSampledSites;
  for (std::size_t site = 0; site < sites.size(); site += stride) {
    values.push_back(sites[site].point[axis]);
  }
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() < heuristics::kFewestRoundedValues) return 0;

  std::vector<double> gaps(values.size() - 1);
  std::transform(values.begin() + 1, values.end(), values.begin(), gaps.begin(), std::minus());
  const double least = *std::min_element(gaps.begin(), gaps.end());
  double sum = 0, count = 0;
  for (const double gap : gaps) {
    if (gap < 1.1 * least) sum += gap, ++count;
  }
  return 2 * count > gaps.size() ? sum / count : 0;
}

// Whether sites commonly lie one step apart, so that equal rows come of rounding.
bool crowd_the_lattice(const std::vector<Site>& sites, const Point& step) {
  std::size_t adjacent = 0;
  for (std::size_t site = 1; site < sites.size(); ++site) {
    bool near = true;
    for (int axis = 0; axis < kMostColumns; ++axis) {
      near &= std::abs(sites[site].point[axis] - sites[site - 1].point[axis]) <= 1.5 * step[axis];
    }
    adjacent += near;
  }
  return 4 * adjacent > sites.size();
}

double ranked_weight(const std::vector<Site>& sites, std::size_t rank_from_heaviest) {
  std::vector<double> weights;
  for (const Site& site : sites) weights.push_back(site.weight);
  std::nth_element(weights.begin(), weights.begin() + rank_from_heaviest, weights.end(),
                   std::greater());
  return weights[rank_from_heaviest];
}

// The weight of one observation, where each site's weight is a count of them.
double counting_unit(const std::vector<Site>& sites) {
  std::int64_t divisor = 0;
  for (const Site& site : sites) {
    if (site.weight != std::floor(site.weight) || site.weight > 1e18) {
      return ranked_weight(sites, sites.size() * 9 / 10);
    }
    divisor = std::gcd(divisor, static_cast<std::int64_t>(site.weight));
  }
  return static_cast<double>(divisor);
}

// A row copied ten times is no more evidence than it was, unless rounding made the copies.
Sampling sampling_of(const std::vector<Site>& sites, const Census& census) {
  Sampling sampling;
  bool all_rounded = true;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (census.box().side(axis) == 0) continue;
    sampling.step[axis] = rounding_step(sites, axis);
    all_rounded &= sampling.step[axis] > 0;
  }
  if (all_rounded && (!census.complete() || crowd_the_lattice(sites, sampling.step))) {
    sampling.unit = counting_unit(sites);
    return sampling;
  }

  // Many heavy sites are copies. A few are spikes: clusters if alone, but no reason to split one.
  const double lightest = ranked_weight(sites, sites.size() - 1);
  const double lump = sites.size() > heuristics::kBelievedSpikes
                          ? ranked_weight(sites, heuristics::kBelievedSpikes)
                          : std::min(lightest, 1.0);
  double sum = 0, squares = 0;
  for (const Site& site : sites) {
    const double weight = std::min(site.weight, lump) / lump;
    sum += weight;
    squares += weight * weight;
  }
  sampling.unit = lump * squares / sum;
  sampling.loudest = 2 * std::max(lump / sampling.unit, 1.0);
  if (census.complete() && lump > lightest) sampling.largest_lump = lump / sampling.unit;
  return sampling;
}

// A much repeated row among others is no reason to split their cluster. Alone, it is one.
void quieten_spikes(const Box& box, Sites& sites) {
  const double spacing = std::pow(sites.all.size(), -1.0 / std::max(varying_columns(box), 1));
  const double reach = std::max(heuristics::kSpikeReach, spacing) * box.longest_side();
  const double loudest = sites.sampling.loudest;
  for (Site& spike : sites.all) {
    if (spike.weight <= loudest) continue;
    const auto neighbours =
        std::count_if(sites.all.begin(), sites.all.end(), [&](const Site& site) {
          return squared_distance(site.point, spike.point) < reach * reach;
        });
    if (neighbours <= heuristics::kFewestInCluster) continue;
    sites.unheard.push_back({spike.point, spike.weight - loudest});
    spike.weight = loudest;
  }
}

// The same for a node's count. One that dwarfs its neighbours' may be a tight cluster, and stays.
double quietened(Span<const double> counts, const Lattice& lattice, std::size_t node, double unit) {
  double most = 0;
  std::size_t stride = 1;
  for (int axis = kMostColumns - 1; axis >= 0; stride *= lattice.extent[axis--]) {
    if (lattice.extent[axis] == 1) continue;
    if (node >= stride) most = std::max(most, counts[node - stride]);
    if (node + stride < counts.size()) most = std::max(most, counts[node + stride]);
  }
  const double count = counts[node];
  const bool is_repeat =
      count > 3 * most + heuristics::kStrayMass * unit && count < heuristics::kLoudestRepeat * most;
  return is_repeat ? most : count;
}

}  // namespace

double squared_distance(const Point& a, const Point& b) {
  double sum = 0;
  for (int axis = 0; axis < kMostColumns; ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

Box Sites::box() const {
  Box box;
  for (const Site& site : all) box.include(site.point);
  return box;
}

double Sites::mass() const {
  double mass = 0;
  for (const Site& site : all) mass += site.weight;
  return mass;
}

int varying_columns(const Box& box) {
  return (box.side(0) > 0) + (box.side(1) > 0) + (box.side(2) > 0);
}

Lattice lattice_over(const Box& box, const Point& spacing) {
  Lattice lattice{box.low};
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (box.side(axis) == 0 || spacing[axis] == 0) continue;
    lattice.scale[axis] = 1 / spacing[axis];
    // The margin keeps a side that is a whole number of spacings from depending on rounding.
    lattice.extent[axis] = static_cast<std::int32_t>(box.side(axis) / spacing[axis] + 2.001);
  }
  return lattice;
}

double spacing_for(const Box& box, double nodes) {
  double spacing = box.longest_side();
  const auto size = [&] { return lattice_over(box, {spacing, spacing, spacing}).size(); };
  while (size() < nodes) spacing *= 0.9;
  return spacing / 0.9;
}

Sites sites_of(const Census& census, double bandwidth) {
  Sites sites{census.sites(), {}};
  Sampling& sampling = sites.sampling = sampling_of(sites.all, census);
  if (census.complete()) {
    for (Site& site : sites.all) site.weight /= sampling.unit;
    quieten_spikes(census.box(), sites);
    return sites;
  }

  sites.all.clear();
  const double nodes =
      heuristics::counting_nodes(census.weight() / sampling.unit, varying_columns(census.box()));
  double spacing = spacing_for(census.box(), nodes);
  if (bandwidth > 0) {
    spacing = std::max(std::min(spacing, bandwidth / heuristics::kBandwidthCells / 2),
                       spacing_for(census.box(), heuristics::kMostCountingNodes));
  }
  // Each node must gather as many of a rounded column's values as the next, or stripes appear.
  for (double& step : sampling.step) {
    step = step > 0 ? step * std::max(1.0, std::round(spacing / step)) : spacing;
  }
  sampling.rounding = lattice_over(census.box(), sampling.step);
  return sites;
}

void add_counted_sites(Span<const double> counts, Sites& sites) {
  const Lattice& lattice = sites.sampling.rounding;
  sites.all.reserve(counts.size() - std::count(counts.begin(), counts.end(), 0.0));
  const double unit = sites.sampling.unit;
  std::size_t node = 0;
  lattice.for_each_node([&](const Point& point) {
    if (const double count = counts[node]; count > 0) {
      const double heard =
          count > heuristics::kStrayMass * unit ? quietened(counts, lattice, node, unit) : count;
      sites.all.push_back({point, heard / unit});
      if (heard < count) sites.unheard.push_back({point, (count - heard) / unit});
    }
    ++node;
  });
}

}  // namespace dynaclust
