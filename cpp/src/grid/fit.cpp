#include "dynaclust/grid/fit.hpp"

#include "grid/assembly.hpp"
#include "grid/judging.hpp"

namespace dynaclust {

Proposed read_and_propose(const std::function<void(Survey&)>& read_rows, double bandwidth,
                          const Runner& runner) {
  Proposed found;
  const auto cell_side = [&](int dimensions) { return bandwidth / bandwidth_in_cells(dimensions); };
  found.sites = read_sites(read_rows, cell_side, runner);
  const Sites& sites = found.sites;
  // Regions are compared with three coarser grids, which must be there with or without strays.
  const int first_depth = std::min({sites.root.depth, sites.asked_depth.value_or(0), -3});
  found.space = blur_at_every_scale(sites, first_depth, runner);
  found.setting = survey_setting(sites, found.space);
  std::optional<int> only_scale;
  if (sites.asked_depth) only_scale = kBands * (*sites.asked_depth - first_depth);
  found.landscapes = propose(found.space, found.setting, only_scale, runner);
  return found;
}

Members choose(Proposed& proposed, const Networks& networks, const GridOptions& options,
               const Runner& runner) {
  if (options.bandwidth > 0) {
    judge_by_prominence(proposed.landscapes);
  } else {
    Hearing(proposed.space, networks.screen, proposed.landscapes, runner)
        .judge(networks.judge, runner);
  }
  for (Landscape& landscape : proposed.landscapes) {
    if (landscape.inhibited && !options.inhibition) landscape.regions.clear();
  }
  Choice choice = pack(proposed.sites, proposed.space, proposed.landscapes);
  require(!choice.chosen.empty(), "a bandwidth of ", options.bandwidth,
          " is too small: no three rows lie within reach of each other");
  return {proposed.sites, proposed.space, proposed.setting, std::move(choice), runner};
}

std::vector<double> kept_masses(const Sites& sites, const std::vector<Membership>& memberships,
                                std::size_t clusters) {
  std::vector<double> masses(clusters);
  for (std::size_t site = 0; site < memberships.size(); ++site) {
    if (!memberships[site].is_noise) masses[memberships[site].cluster] += sites.all[site].mass;
  }
  return masses;
}

GridModel fit_grid(const std::function<void(Survey&)>& read_rows, const GridOptions& options,
                   const Runner& runner) {
  const Networks networks(options.weights);
  Proposed proposed = read_and_propose(read_rows, options.bandwidth, runner);
  const Members members = choose(proposed, networks, options, runner);
  std::vector<Membership> memberships = members.decide(networks.member, runner);

  const std::size_t count = members.clusters().size();
  const std::vector<double> kept = kept_masses(proposed.sites, memberships, count);
  std::vector<float> confidences(count);
  networks.confidence.run(
      0, count, Members::kConfidenceNumbers,
      [&](std::size_t at, float* numbers) { members.describe_cluster(at, kept[at], numbers); },
      [&](std::size_t at, const float* odds) { confidences[at] = probability(*odds); });

  const Tree tree =
      grow_tree(proposed, members.clusters(), confidences, options, memberships, runner);
  return assemble(proposed, tree, memberships, options.noise);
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
  model.map->place(rows, labels, levels, runner);
  for (std::int32_t& label : labels) label = label == kNone ? kNone : cluster_of[label];
  return labels;
}

}  // namespace dynaclust
