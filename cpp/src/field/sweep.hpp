// A parallel loop for grids that are swept again and again.
#pragma once

#include <atomic>
#include <vector>

#include "dynaclust/runner.hpp"
#include "field/alignment.hpp"

namespace dynaclust {

// Like Runner::parallel_blocks, but each thread starts on the same stretch every time, and helps
// the others only afterwards. Cells that move to another core's cache at each step can cost all
// that the second thread gains.
template <typename Body>
void sweep(const Runner& runner, std::size_t size, std::size_t block, const Body& body) {
  struct alignas(kCacheLine) Cursor {
    std::atomic<std::size_t> taken{0};
  };
  const std::size_t blocks = divide_up(size, block);
  const std::size_t stretches = std::min<std::size_t>(runner.threads(), blocks);
  if (stretches <= 1) return runner.parallel_blocks(size, block, body);
  std::vector<Cursor> cursors(stretches);
  runner.parallel_for(stretches, [&](std::size_t) {
    for (std::size_t turn = 0; turn < stretches; ++turn) {
      const std::size_t stretch = (Runner::worker() + turn) % stretches;
      const std::size_t first = blocks * stretch / stretches;
      const std::size_t end = blocks * (stretch + 1) / stretches;
      for (std::size_t index; (index = first + cursors[stretch].taken++) < end; runner.poll()) {
        body(index * block, std::min(size, (index + 1) * block));
      }
    }
  });
}

}  // namespace dynaclust
