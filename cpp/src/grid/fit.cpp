#include "dynaclust/grid/fit.hpp"

#include <utility>

#include "dynaclust/errors.hpp"
#include "grid/assembly.hpp"
#include "grid/divider.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using Indices = std::vector<std::int32_t>;

class Fitter {
 public:
  Fitter(const std::function<void(Survey&)>& read_rows, const GridOptions& options,
         const Runner& runner)
      : read_rows_(read_rows), options_(options), runner_(runner), groups_(1) {}

  Groups run() {
    // Groups that need the rows again wait for each other, so that they share the passes.
    for (Indices waiting{0}; !waiting.empty();) {
      survey(waiting);
      waiting = divide_all(waiting, false);
      while (waiting.empty()) {
        const std::int32_t next = next_to_force();
        if (next == kNone) break;
        waiting = divide_all({next}, true);
      }
    }
    return std::move(groups_);
  }

 private:
  void survey(const Indices& wanted) {
    Indices uncounted;
    std::vector<Lattice> lattices;
    {
      Survey census(routes_to(groups_, wanted), {});
      read_rows_(census);
      runner_.parallel_for(wanted.size(), [&](std::size_t slot) {
        const Census& found = census.census(slot);
        require(found.weight() > 0, wanted[slot] ? "the rows changed between passes"
                                                 : "there is no finite row to cluster");
        require(found.box().longest_side() < Box::kFar, "the values span too wide a range");
        Group& group = groups_[wanted[slot]];
        const double unit_before = group.sites.sampling.unit;
        group.sites = sites_of(found, options_.bandwidth);
        group.inheritance.background.density *= unit_before / group.sites.sampling.unit;
        group.surveyed = true;
      });
    }
    for (const std::int32_t index : wanted) {
      if (!groups_[index].sites.all.empty()) continue;
      uncounted.push_back(index);
      lattices.push_back(groups_[index].sites.sampling.rounding);
    }
    if (uncounted.empty()) return;
    Survey counting(routes_to(groups_, uncounted), lattices);
    read_rows_(counting);
    runner_.parallel_for(uncounted.size(), [&](std::size_t slot) {
      add_counted_sites(counting.counts(slot), groups_[uncounted[slot]].sites);
      require(!groups_[uncounted[slot]].sites.all.empty(), "the rows changed between passes");
    });
  }

  // Divides these groups, then their parts, and so on. Returns those that need the rows again.
  Indices divide_all(Indices generation, bool must_split) {
    Indices waiting;
    for (; !generation.empty(); must_split = false) {
      std::stable_sort(generation.begin(), generation.end(), [&](auto a, auto b) {
        return groups_[a].sites.all.size() > groups_[b].sites.all.size();
      });
      std::vector<std::vector<Group>> parts(generation.size());
      runner_.parallel_for(generation.size(), [&](std::size_t task) {
        Group& group = groups_[generation[task]];
        group.division = divide(group.sites, group.inheritance, options_, must_split, runner_);
        if (!group.division.is_final) parts[task] = share_out(group);
      });

      Indices next;
      for (std::size_t task = 0; task < generation.size(); ++task) {
        Group& group = groups_[generation[task]];
        if (group.division.is_final) {
          if (must_split) group.division.claim_to_split = -Box::kFar;
          if (!group.division.unresolved) continue;
          if (gains_from_rows(group, 4)) {
            waiting.push_back(generation[task]);
          } else {
            require(options_.bandwidth == 0, "a bandwidth of ", options_.bandwidth,
                    " needs too large a grid for data that spans ",
                    group.sites.box().longest_side());
          }
          continue;
        }
        group.first_part = static_cast<std::int32_t>(groups_.size());
        for (Group& part : parts[task]) {
          const bool unseen = part.inheritance.afresh && gains_from_rows(part, 1.5);
          (unseen ? waiting : next).push_back(static_cast<std::int32_t>(groups_.size()));
          groups_.push_back(std::move(part));
        }
      }
      generation = std::move(next);
    }
    return waiting;
  }

  // Whether a lattice of the group's own would be finer by this factor than the one that it has.
  static bool gains_from_rows(const Group& group, double factor) {
    const Lattice& rounding = group.sites.sampling.rounding;
    if (group.surveyed || !group.sites.sampling.rounded_by_us()) return false;
    const Box box = group.sites.box();
    double spanned = 0;
    for (int axis = 0; axis < kMostColumns; ++axis)
      spanned = std::max(spanned, box.side(axis) * rounding.scale[axis]);
    return factor * spanned < *std::max_element(rounding.extent.begin(), rounding.extent.end());
  }

  static std::vector<Group> share_out(Group& group) {
    Division& division = group.division;
    std::vector<Group> parts(division.parts.size());
    Indices part_of;
    std::vector<std::size_t> sizes(parts.size() + 1);
    part_of.reserve(group.sites.all.size());
    for (const Site& site : group.sites.all) {
      part_of.push_back(division.part_at(site.point));
      ++sizes[part_of.back() + 1];
    }
    for (std::size_t part = 0; part < parts.size(); ++part)
      parts[part].sites.all.reserve(sizes[part + 1]);
    std::vector<Site> rest;
    const double mass = group.sites.mass();
    for (std::size_t site = 0; site < part_of.size(); ++site) {
      (part_of[site] == kNone ? rest : parts[part_of[site]].sites.all)
          .push_back(group.sites.all[site]);
    }
    group.sites.all = std::move(rest);
    for (const Site& site : std::exchange(group.sites.unheard, {})) {
      const std::int32_t part = division.part_at(site.point);
      (part == kNone ? group : parts[part]).sites.unheard.push_back(site);
    }

    for (std::size_t index = 0; index < parts.size(); ++index) {
      Group& part = parts[index];
      // Blur can raise a peak between sites. Its part then gets a site that weighs nothing.
      if (part.sites.all.empty())
        part.sites.all = {{division.peak_of(division.parts[index].seed), 0}};
      part.sites.sampling = group.sites.sampling;
      Inheritance& inherited = part.inheritance = division.parts[index].inheritance;
      inherited.depth = group.inheritance.depth + 1;
      if (!inherited.afresh)
        inherited.work_share = group.inheritance.work_share * part.sites.mass() / mass;
    }
    return parts;
  }

  // The cluster to split, if more are wanted than have been found.
  std::int32_t next_to_force() const {
    std::size_t clusters = 0;
    std::pair<double, std::int32_t> best{-Box::kFar, kNone};
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const Division& division = groups_[index].division;
      if (!division.is_final) continue;
      clusters += division.parts.size();
      if (division.claim_to_split > best.first) best = {division.claim_to_split, index};
    }
    return clusters < static_cast<std::size_t>(options_.clusters) ? best.second : kNone;
  }

  const std::function<void(Survey&)>& read_rows_;
  const GridOptions& options_;
  const Runner& runner_;
  Groups groups_;
};

}  // namespace

GridModel fit_grid(const std::function<void(Survey&)>& read_rows, const GridOptions& options,
                   const Runner& runner) {
  GridOptions trial = options;
  for (int attempt = 1;; ++attempt) {
    GridModel model = assemble(Fitter(read_rows, trial, runner).run(), options, runner);
    // A split that was forced in a background can leave a side that is all noise.
    const std::int64_t shortfall =
        options.clusters - static_cast<std::int64_t>(model.ranking.size());
    if (shortfall <= 0 || shortfall > model.clusters || attempt == heuristics::kForcingAttempts)
      return model;
    trial.clusters += static_cast<std::int32_t>(shortfall << attempt);
  }
}

std::vector<std::int32_t> cluster_on_grid(const Rows<double>& rows, const GridOptions& options,
                                          const Runner& runner) {
  const GridModel model =
      fit_grid([&](Survey& survey) { survey.add(rows, runner); }, options, runner);
  const std::size_t wanted = options.clusters > 0 ? options.clusters : model.clusters;
  require(wanted <= model.ranking.size(), "there can be at most ", model.ranking.size(),
          " clusters");
  const auto cluster_of = grow_from_seeds(static_cast<std::int32_t>(model.basins.size()),
                                          model.joins, {model.ranking.data(), wanted});
  std::vector<std::int32_t> labels(rows.size());
  std::vector<float> levels(rows.size());
  model.atlas.place(rows, labels, levels, runner);
  for (std::int32_t& label : labels) label = label == kNone ? kNone : cluster_of[label];
  return labels;
}

}  // namespace dynaclust
