#include "rows/sites.hpp"

#include <numeric>

#include "rows/constants.hpp"
#include "rows/framing.hpp"
#include "rows/summarising.hpp"

namespace dynaclust {
namespace {

using namespace constants;

double ranked(std::vector<double>& weights, double rank_from_heaviest) {
  const auto at = weights.begin() + static_cast<std::ptrdiff_t>(rank_from_heaviest);
  std::nth_element(weights.begin(), at, weights.end(), std::greater());
  return *at;
}

// What weights say about evidence. A row copied ten times is no more than it was, unless rounding
// made the copies.
class Weighing {
 public:
  Weighing(const Framing& framing, const std::vector<WeighedSite>& sample) : framing_(framing) {
    std::vector<double> lumps, counts;
    for (const WeighedSite& site : sample) (is_count(site) ? counts : lumps).push_back(site.weight);
    if (lumps.size() < counts.size()) {
      unit = counting_unit(counts);
      return;
    }
    const double loud = std::max(kLoudSites, kLoudShare * lumps.size());
    // So few rows say nothing of what is usual, so their copies are believed.
    const double usual = lumps.size() > loud ? ranked(lumps, loud)
                                             : std::min(ranked(lumps, lumps.size() - 1.0), 1.0);
    loudest_ = 2 * usual;
    std::sort(lumps.begin(), lumps.end());
    double sum = 0, squares = 0;
    for (const double weight : lumps) {
      const double share = std::min(weight / usual, 1.0);
      sum += share;
      squares += share * share;
    }
    unit = usual * squares / sum;
  }

  // Sets masses and variances. A count of rounded rows is dealt out as several sites, so returns
  // whether there are new ones.
  bool weigh(std::vector<WeighedSite>& sites) const {
    double total = 0;
    for (const WeighedSite& site : sites) total += site.weight;
    const double share = std::max(unit, total / kExactSites);
    const std::size_t distinct = sites.size();
    for (std::size_t index = 0; index < distinct; ++index) {
      WeighedSite& site = sites[index];
      if (site.depth != WeighedSite::kExact) {
        site.variance = site.rows = site.mass = as_mass(site.weight);
        continue;
      }
      const bool counts = is_count(site);
      const auto shares = counts ? static_cast<std::uint64_t>(site.weight / share + 0.5) : 1;
      site.mass = as_mass(counts ? site.weight / std::max<double>(shares, 1)
                                 : std::min(site.weight, loudest_));
      site.rows = counts ? site.mass : as_mass(site.weight);
      site.variance = site.mass * site.mass;
      const WeighedSite first = site;
      for (std::uint64_t deal = 1; deal < shares; ++deal) {
        sites.push_back({framing_.frame.dealt_again(first.point, deal), 0, first.mass, first.mass,
                         first.variance});
      }
    }
    return sites.size() > distinct;
  }

  double unit;

 private:
  float as_mass(double weight) const {
    return static_cast<float>(std::clamp(weight / unit, 1e-9, 1e12));
  }

  bool is_count(const WeighedSite& site) const {
    const Frame& frame = framing_.frame;
    if (!framing_.ties_count || !frame.has_ties()) return false;
    for (int axis = 0; axis < frame.dimensions; ++axis) {
      if (!framing_.is_categorical[axis] && !frame.tie_around(axis, site.point[axis])) return false;
    }
    return true;
  }

  static double counting_unit(std::vector<double>& counts) {
    std::int64_t divisor = 0;
    for (const double count : counts) {
      if (count != std::floor(count) || count > 1e18) return ranked(counts, 0.9 * counts.size());
      divisor = std::gcd(divisor, static_cast<std::int64_t>(count));
    }
    return static_cast<double>(divisor);
  }

  const Framing& framing_;
  double loudest_ = Box::kFar;
};

Box bulk_of(const std::function<void(Survey&)>& read_rows, const Census& census,
            const std::vector<Site>& sample) {
  const Box limits = bulk_limits(sample);
  if (limits.holds(census.box().low) && limits.holds(census.box().high)) return census.box();
  Box bulk;
  if (census.complete()) {
    for (const Site& site : sample) {
      if (limits.holds(site.point)) bulk.include(site.point);
    }
  } else {
    Survey within(limits);
    read_rows(within);
    bulk = within.census().box();
  }
  require(bulk.side(0) >= 0, "the rows changed between passes");
  return bulk;
}

// With room for the intervals of ties.
Box placed(const Frame& frame, const Box& box) {
  Box found{frame.placed(box.low.data()), frame.placed(box.high.data())};
  for (int axis = 0; axis < frame.dimensions; ++axis) {
    for (const Tie& tie : frame.ties[axis]) {
      if (tie.value < found.low[axis] || tie.value > found.high[axis]) continue;
      found.low[axis] = std::min(found.low[axis], tie.low);
      found.high[axis] = std::max(found.high[axis], tie.high);
    }
  }
  return found;
}

}  // namespace

Sites read_sites(const std::function<void(Survey&)>& read_rows,
                 const std::function<double(int)>& cell_side, const Runner& runner) {
  Survey first;
  read_rows(first);
  const Census& census = first.census();
  require(census.weight() > 0, "there is no finite row to cluster");
  const std::vector<Site> sample = census.sites();
  const Box bulk = bulk_of(read_rows, census, sample);
  const Framing framing = frame_of(sample, census.thinning(), census.box(), bulk, cell_side);
  const Frame& frame = framing.frame;

  Sites sites{frame,
              Cube::around(placed(frame, census.box()), frame.dimensions),
              placed(frame, bulk),
              1,
              {},
              {}};
  if (const double side = cell_side(frame.dimensions); side > 0) {
    sites.asked_depth = -std::ilogb(1.5 * std::clamp(side * frame.scale, 0x1p-80, 0x1p50));
  }
  sites.all.reserve(sample.size());
  for (const Site& site : sample)
    sites.all.push_back({frame.place(site.point.data()), site.weight});
  const Weighing weighing(framing, sites.all);
  sites.unit = weighing.unit;
  if (!census.complete()) {
    std::vector<Point> points;
    for (const WeighedSite& site : std::exchange(sites.all, {})) points.push_back(site.point);
    summarise(read_rows, std::move(points), sites);
    require(!sites.all.empty(), "the rows changed between passes");
  }
  runner.poll();
  sort_into_cells(sites.all, sites.root, frame.dimensions);
  if (weighing.weigh(sites.all)) sort_into_cells(sites.all, sites.root, frame.dimensions);
  return sites;
}

}  // namespace dynaclust
