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
  if (sites.asked_depth) found.only_scale = kBands * (*sites.asked_depth - first_depth);
  found.landscapes = propose(found.space, found.setting, found.only_scale, runner);
  return found;
}

Members choose(Proposed& proposed, const Networks& networks, const GridOptions& options,
               const Runner& runner) {
  if (proposed.only_scale) {
    judge_by_prominence(proposed.landscapes, *proposed.only_scale);
  } else {
    Hearing(proposed.space, networks.screen, proposed.landscapes, runner)
        .judge(networks.judge, runner);
  }
  for (Landscape& landscape : proposed.landscapes) {
    if (landscape.inhibited && !options.inhibition) landscape.regions.clear();
  }
  Choice choice = pack(proposed.sites, proposed.space, proposed.landscapes);
  return {proposed.sites, proposed.space, proposed.setting, std::move(choice), runner};
}

GridModel fit_grid(const std::function<void(Survey&)>& read_rows, const GridOptions& options,
                   const Runner& runner) {
  const Networks networks(options.weights);
  Proposed proposed = read_and_propose(read_rows, options.bandwidth, runner);
  Settled settled(proposed, choose(proposed, networks, options, runner), networks, runner);
  // At the user's bandwidth every significant peak is a cluster.
  const bool is_automatic = !proposed.only_scale;
  if (is_automatic) settled.unite_pieces();
  settled.give_verdicts(networks.verdict, is_automatic);
  // Where that bandwidth shows no peak at all, every row is noise.
  Cluster& first = settled.clusters[0];
  if (!is_automatic && options.noise)
    first.is_noise = first.proposal.landscape->scale != proposed.only_scale;
  const Tree tree = grow_tree(proposed, settled, options, runner);
  return assemble(proposed, tree, settled.memberships, options.noise);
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
