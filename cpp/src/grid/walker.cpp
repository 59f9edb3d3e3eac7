#include "grid/walker.hpp"

#include "base/simd/quad.hpp"

namespace dynaclust {

Buffer<Place> finest_places(const ScaleSpace& space, const Runner& runner) {
  Buffer<Place> places(space.grids[0].neurons[0].end);
  runner.parallel_for(space.grids.size(), [&](std::size_t number) {
    const Grid& grid = space.grids[number];
    for (std::int32_t index = 0; index < grid.size(); ++index) {
      const Neuron& neuron = grid.neurons[index];
      if (neuron.is_split()) continue;
      std::fill(places.data() + neuron.begin, places.data() + neuron.end,
                Place{static_cast<std::int32_t>(number), index});
    }
  });
  return places;
}

void Walker::go_to(Place place) {
  for (const int last = std::exchange(finest_, place.grid); place.grid >= 0; --place.grid) {
    Step& step = path_[place.grid];
    // Steps below the last site's finest are stale, and prove nothing about those above.
    if (step.index == place.neuron && place.grid <= last) break;
    step.index = place.neuron, step.is_listed = false;
    step.neuron = &space_.grids[place.grid].neurons[place.neuron];
    place.neuron = step.neuron->parent;
  }
}

std::int32_t Walker::nearest_owner(const Point& point) {
  for (int number = finest_;; --number) {
    const Grid& grid = space_.grids[number];
    const std::vector<std::int32_t>& owners = owners_[number];
    Step& step = path_[number];
    if (!std::exchange(step.is_listed, true)) {
      step.owned.clear();
      grid.around(step.index, [&](std::int32_t other, int) {
        if (owners[other] != kNone) step.owned.push_back(other);
      });
    }
    if (step.owned.empty()) continue;
    double least = Box::kFar;
    std::int32_t nearest = step.owned[0];
    for (const std::int32_t other : step.owned) {
      const double distance = squared_distance(grid.neurons[other].centre, point);
      nearest = distance < least ? other : nearest;
      least = std::min(least, distance);
    }
    return owners[nearest];
  }
}

void Walker::gather(int number, std::int32_t owner) {
  const Grid& grid = space_.grids[number];
  const std::int32_t index = path_[number].index;
  const Links links = grid.links[index];
  const Point centre = on(number).centre;
  const double per_unit = space_.cells_per_unit(number);
  fours_ = links.count[0] / 4 + 1;
  if (around_.size() < std::size_t(fours_)) around_.resize(fours_);
  const auto put = [&](Four& four, int lane, std::int32_t other, bool counts) {
    const Neuron& neuron = grid.neurons[other];
    for (int axis = 0; axis < kMostColumns; ++axis) {
      four.place[axis][lane] = static_cast<float>((neuron.centre[axis] - centre[axis]) * per_unit);
    }
    const std::int32_t whose = four.owner[lane] = owners_[number][other];
    four.mass[lane] = neuron.mass * counts;
    four.own[lane] = whose == owner, four.rivals[lane] = (whose != owner) & (whose != kNone);
  };
  around_[0] = {};
  put(around_[0], 0, index, true);
  for (int four = 1; four < fours_; ++four) {
    for (int lane = 0; lane < 4; ++lane) {
      const std::int32_t other = links.to[4 * four - 4 + lane];
      put(around_[four], lane, other, other != index);
    }
  }
}

Walker::Pulls Walker::pulls(const Point& point, int scale, std::int32_t owner) {
  const int number = scale / kBands;
  const std::pair wanted{&on(number), owner};
  if (std::exchange(gathered_for_, wanted) != wanted) gather(number, owner);
  float at[kMostColumns];
  for (int axis = 0; axis < kMostColumns; ++axis) {
    at[axis] =
        static_cast<float>((point[axis] - on(number).centre[axis]) * space_.cells_per_unit(number));
  }
  const float per_square = float(1 + scale % kBands) / square(constants::kRadius);
  const auto pull_of = [&](const Four& four) {
    const Quad nearness = 1 - per_square * (square(load_quad(four.place[0]) - at[0]) +
                                            square(load_quad(four.place[1]) - at[1]) +
                                            square(load_quad(four.place[2]) - at[2]));
    return load_quad(four.mass) * square(nearness > 0 ? nearness : Quad{});
  };
  Quad total{}, own{}, rivals{}, near{};
  for (int four = 0; four < fours_; ++four) {
    const Quad pull = pull_of(around_[four]), is_rival = load_quad(around_[four].rivals);
    total += pull, own += pull * load_quad(around_[four].own);
    rivals += pull * is_rival, near += is_rival;
  }
  Pulls found{sum_of(total), sum_of(own), sum_of(rivals), kNone};
  if (sum_of(near) == 0) return found;
  float hardest = 0;
  for (int four = 0; four < fours_; ++four) {
    const Quad pull = pull_of(around_[four]);
    for (int lane = 0; lane < 4; ++lane) {
      if (around_[four].rivals[lane] > 0 && pull[lane] >= hardest) {
        hardest = pull[lane], found.rival = around_[four].owner[lane];
      }
    }
  }
  return found;
}

}  // namespace dynaclust
