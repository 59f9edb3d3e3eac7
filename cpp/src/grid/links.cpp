#include "grid/links.hpp"

namespace dynaclust {
namespace {

using constants::kRadius;
constexpr std::size_t kParentsPerTask = 512;

struct Links {
  std::vector<std::int32_t> linked;
  std::vector<std::uint8_t> length;
};

// A neuron's neighbours are among the children of its parent's, so no search is needed.
void link_children(const Grid& coarse, std::size_t begin, std::size_t end, double per_unit,
                   Grid& fine, Links& links) {
  std::vector<float> x, y, z, lengths;
  std::vector<std::int32_t> candidates;
  const double per_radius = 16 * per_unit / kRadius;  // Squared lengths come out in 256ths.
  std::size_t used = 0;
  for (std::size_t index = begin; index < end; ++index) {
    const Neuron& parent = coarse.neurons[index];
    if (!parent.is_split()) continue;
    const std::size_t first = coarse.first_link[index], last = coarse.first_link[index + 1];
    if (const std::size_t most = 8 * (last - first + 1); candidates.size() < most) {
      candidates.resize(most);
      for (auto* values : {&x, &y, &z, &lengths}) values->resize(most);
    }
    std::size_t count = 0;
    const auto gather = [&](const Neuron& from) {
      for (std::int32_t child = from.first_child; child < from.last_child; ++child, ++count) {
        const Point& centre = fine.neurons[child].centre;
        x[count] = static_cast<float>((centre[0] - parent.centre[0]) * per_radius);
        y[count] = static_cast<float>((centre[1] - parent.centre[1]) * per_radius);
        z[count] = static_cast<float>((centre[2] - parent.centre[2]) * per_radius);
        candidates[count] = child;
      }
    };
    gather(parent);
    for (std::size_t link = first; link < last; ++link) {
      const Neuron& other = coarse.neurons[coarse.linked[link]];
      if (coarse.length[link] < 64 * square(1 + (parent.reach + other.reach) / kRadius)) {
        gather(other);
      }
    }

    for (std::int32_t child = parent.first_child; child < parent.last_child; ++child) {
      const std::size_t own = child - parent.first_child, before = used;
      const float at_x = x[own], at_y = y[own], at_z = z[own];
      for (std::size_t at = 0; at < count; ++at) {
        lengths[at] = square(x[at] - at_x) + square(y[at] - at_y) + square(z[at] - at_z);
      }
      lengths[own] = 256;
      if (links.linked.size() < used + count) {
        links.linked.resize(2 * (used + count));
        links.length.resize(2 * (used + count));
      }
      std::int32_t* const linked = links.linked.data();
      std::uint8_t* const length = links.length.data();
      for (std::size_t at = 0, total = count; at < total; ++at) {
        const auto whole = static_cast<std::int32_t>(lengths[at]);
        linked[used] = candidates[at];
        length[used] = static_cast<std::uint8_t>(whole);
        used += whole < 256;
      }
      fine.first_link[child + 1] = used - before;
    }
  }
  links.linked.resize(used);
  links.length.resize(used);
}

}  // namespace

void link(const Grid& coarse, double per_unit, Grid& fine, const Runner& runner) {
  fine.first_link.resize(fine.neurons.size() + 1);
  std::vector<Links> parts((coarse.neurons.size() - 1) / kParentsPerTask + 1);
  runner.parallel_blocks(coarse.neurons.size(), kParentsPerTask, [&](auto begin, auto end) {
    Links& links = parts[begin / kParentsPerTask];
    link_children(coarse, begin, end, per_unit, fine, links);
    links.linked.shrink_to_fit();
    links.length.shrink_to_fit();
  });
  for (std::size_t index = 0; index < fine.neurons.size(); ++index) {
    fine.first_link[index + 1] += fine.first_link[index];
  }
  fine.linked.reserve(fine.first_link.back());
  fine.length.reserve(fine.first_link.back());
  for (Links& part : parts) {
    const Links links = std::move(part);
    fine.linked.insert(fine.linked.end(), links.linked.begin(), links.linked.end());
    fine.length.insert(fine.length.end(), links.length.begin(), links.length.end());
  }
}

}  // namespace dynaclust
