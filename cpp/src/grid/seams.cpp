#include "grid/seams.hpp"

#include <numeric>
#include <unordered_map>

#include "dynaclust/union_find.hpp"

namespace dynaclust {
namespace {

using namespace constants;

// The seams of one grid, one for each two clusters.
class Touches {
 public:
  void add(const Seam& touch) {
    const auto key = std::uint64_t(touch.sides[0]) << 32 | touch.sides[1];
    if (key != last_key_) {
      last_key_ = key, last_ = places_.try_emplace(key, seams.size()).first->second;
    }
    if (last_ == seams.size()) return seams.push_back(touch);
    Seam& seam = seams[last_];
    const double flow = seam.flow + touch.flow;
    if (touch.density > seam.density) seam = touch;
    seam.flow = flow;
  }

  std::vector<Seam> seams;

 private:
  std::unordered_map<std::uint64_t, std::size_t> places_;
  std::uint64_t last_key_ = 0;
  std::size_t last_ = 0;
};

}  // namespace

std::vector<Seam> find_seams(const ScaleSpace& space, const std::vector<Cluster>& clusters,
                             const NeuronOwners& owners, const Runner& runner) {
  const auto count = static_cast<std::int32_t>(clusters.size());
  const auto is_lighter = [&](std::int32_t a, std::int32_t b) {
    return std::pair{clusters[a].kept, b} < std::pair{clusters[b].kept, a};
  };
  std::vector<Seam> seams;
  UnionFind joined(count);
  std::vector<std::int32_t> group(count), heard(count);
  std::int32_t groups = count;
  for (int number = static_cast<int>(space.grids.size()) - 1; number >= 0 && groups > 1; --number) {
    for (std::int32_t cluster = 0; cluster < count; ++cluster) {
      group[cluster] = joined.find(cluster);
      heard[cluster] = clusters[cluster].scale / kBands >= number ? group[cluster] : kNone;
    }
    const Grid& grid = space.grids[number];
    const std::vector<std::int32_t>& owner = owners[number];
    const float volume = space.log_volume(float(kBands * number));
    constexpr std::size_t kBlock = 4 * kNeuronsPerTask;
    std::vector<Touches> parts(grid.size() / kBlock + 1);
    runner.parallel_blocks(grid.size(), kBlock, [&](std::size_t begin, std::size_t end) {
      const auto touch = [&](std::int32_t a, std::int32_t b, std::int32_t from, std::int32_t to,
                             float input, double flow) {
        if (is_lighter(b, a)) std::swap(a, b), std::swap(from, to);
        parts[begin / kBlock].add({{a, b}, {from, to}, number, lg(input) - volume, flow});
      };
      for (auto index = static_cast<std::int32_t>(begin); index < std::int32_t(end); ++index) {
        const Neuron& here = grid.neurons[index];
        const std::int32_t a = owner[index];
        // A cluster can be outvoted in its own cell before it touches any other.
        for (std::int32_t child = here.first_child; child < here.last_child; ++child) {
          const std::int32_t b = owners[number + 1][child];
          if (group[b] != group[a]) touch(a, b, index, index, here.input[0] / 2, 0);
        }
        if (heard[a] == kNone) continue;
        const Links links = grid.links[index];
        for (int link = 0; link < links.count[0]; ++link) {
          const std::int32_t other = links.to[link];
          if (heard[owner[other]] <= heard[a]) continue;
          const Neuron& there = grid.neurons[other];
          const float weight = kKernel.weight[0][links.lengths()[link]];
          touch(
              a, owner[other], index, other,
              std::min(here.input[0], there.input[0]) * std::clamp(weight / kFullLink, 0.1f, 1.0f),
              double{weight} * here.mass * there.mass);
        }
      }
    });
    for (std::size_t part = 1; part < parts.size(); ++part) {
      for (const Seam& seam : parts[part].seams) parts[0].add(seam);
    }
    std::vector<Seam>& found = parts[0].seams;
    std::stable_sort(found.begin(), found.end(),
                     [](const Seam& a, const Seam& b) { return a.density > b.density; });
    for (const Seam& seam : found) {
      groups -= joined.find(seam.sides[0]) != joined.find(seam.sides[1]);
      joined.join(seam.sides[0], seam.sides[1]);
      seams.push_back(seam);
    }
  }
  // What remains owns no neuron at all.
  for (std::int32_t cluster = 1; cluster < count; ++cluster) {
    if (joined.find(cluster) == 0) continue;
    joined.join(0, cluster);
    Seam& seam = seams.emplace_back(Seam{{cluster, 0}, {}, 0, clusters[cluster].core_density, 0});
    if (is_lighter(0, cluster)) std::swap(seam.sides[0], seam.sides[1]);
  }
  return seams;
}

std::vector<std::int32_t> close_seams(std::vector<Cluster>& clusters, std::vector<Seam>& seams) {
  std::vector<Seam> likely;
  std::copy_if(seams.begin(), seams.end(), std::back_inserter(likely),
               [](const Seam& seam) { return seam.odds > 0; });
  std::stable_sort(likely.begin(), likely.end(),
                   [](const Seam& a, const Seam& b) { return a.odds > b.odds; });
  UnionFind groups(clusters.size());
  std::vector<char> has_joined(clusters.size());
  for (const Seam& seam : likely) {
    // A crumb between two clusters could go with either, and must not unite them.
    if (std::exchange(has_joined[seam.sides[0]], true) && seam.odds < kPlainOdds) continue;
    groups.join(seam.sides[0], seam.sides[1]);
  }

  std::vector<Cluster> united;
  std::vector<double> kept;
  std::vector<std::int32_t> renumbered(clusters.size());
  for (std::int32_t old = 0; old < static_cast<std::int32_t>(clusters.size()); ++old) {
    const std::int32_t first = groups.find(old);
    if (first == old) {
      renumbered[old] = static_cast<std::int32_t>(united.size());
      united.push_back(clusters[old]), kept.push_back(0);
    }
    const std::int32_t number = renumbered[old] = renumbered[first];
    if (clusters[old].kept > united[number].kept) united[number] = clusters[old];
    kept[number] += clusters[old].kept;
  }
  for (std::size_t number = 0; number < united.size(); ++number) united[number].kept = kept[number];
  clusters = std::move(united);
  for (Seam& seam : seams) {
    for (std::int32_t& side : seam.sides) side = renumbered[side];
    if (kept[seam.sides[0]] > kept[seam.sides[1]]) std::swap(seam.sides[0], seam.sides[1]);
  }
  const auto is_closed = [](const Seam& seam) { return seam.sides[0] == seam.sides[1]; };
  seams.erase(std::remove_if(seams.begin(), seams.end(), is_closed), seams.end());
  return renumbered;
}

}  // namespace dynaclust
