#include "dynaclust/field/regions.hpp"

#include <algorithm>

#include "base/simd/region_kernels.hpp"
#include "dynaclust/union_find.hpp"
#include "field/sweep.hpp"

namespace dynaclust {
namespace {

constexpr std::size_t kTaskCells = 65536;

// The runs of excited cells in consecutive rows, which count on through the planes.
struct Runs {
  std::vector<std::int32_t> edges;       // the first column of each run, then the one past its last
  std::vector<std::int32_t> row_starts;  // the number of runs before each row, and then in all
  std::int32_t first_run = 0;            // the number of runs in earlier blocks
};

Runs find_runs(const float* state, std::size_t rows, std::size_t columns) {
  const auto find_edges = simd::kernels<simd::RegionKernels>().find_edges;
  Runs runs{{}, {0}};
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (runs.edges.size() <= count + columns) runs.edges.resize(2 * count + columns + 1);
    count += find_edges(&runs.edges[count], state + row * columns, columns);
    runs.row_starts.push_back(static_cast<std::int32_t>(count / 2));
  }
  return runs;
}

struct Row {
  const std::int32_t* edges;
  std::int32_t first_run, runs;
};

void join_overlapping(Row first, Row second, UnionFind& regions) {
  for (std::int32_t i = 0, j = 0; i < first.runs && j < second.runs;) {
    const std::int32_t first_end = first.edges[2 * i + 1], second_end = second.edges[2 * j + 1];
    if (std::max(first.edges[2 * i], second.edges[2 * j]) < std::min(first_end, second_end)) {
      regions.join(first.first_run + i, second.first_run + j);
    }
    i += first_end <= second_end;
    j += second_end <= first_end;
  }
}

}  // namespace

std::int32_t label_regions(Span<const float> state, const GridShape& shape,
                           Span<std::int32_t> labels, const Runner& runner) {
  shape.require_cells(state.size(), "the state");
  shape.require_cells(labels.size(), "the labels");
  const std::size_t columns = shape.columns(), all_rows = shape.planes() * shape.rows();
  int block_shift = 0;
  while ((columns << block_shift) < kTaskCells) ++block_shift;
  const std::size_t block_rows = std::size_t{1} << block_shift;

  std::vector<Runs> blocks((all_rows + block_rows - 1) / block_rows);
  sweep(runner, all_rows, block_rows, [&](std::size_t begin, std::size_t end) {
    blocks[begin / block_rows] = find_runs(&state[begin * columns], end - begin, columns);
  });
  std::int32_t run_count = 0;
  for (Runs& block : blocks) {
    block.first_run = run_count;
    run_count += block.row_starts.back();
  }
  const auto row_at = [&](std::size_t row) {
    const Runs& block = blocks[row >> block_shift];
    const std::int32_t* starts = &block.row_starts[row & (block_rows - 1)];
    return Row{&block.edges[2 * starts[0]], block.first_run + starts[0], starts[1] - starts[0]};
  };

  // Joins each row in [begin, end) to its neighbours in [lowest, highest).
  UnionFind regions(run_count);
  const auto join_rows = [&](std::size_t begin, std::size_t end, std::size_t lowest,
                             std::size_t highest) {
    for (std::size_t row = begin, in_plane = begin % shape.rows(); row < end; ++row) {
      const auto join_back = [&](std::size_t distance) {
        if (row < lowest + distance || row >= highest + distance) return;
        join_overlapping(row_at(row - distance), row_at(row), regions);
      };
      if (in_plane > 0) join_back(1);
      join_back(shape.rows());
      if (++in_plane == shape.rows()) in_plane = 0;
    }
  };
  // Until the seams are joined no set leaves its slab, so the threads share no entry.
  const std::size_t slab_rows = std::max(block_rows, (all_rows - 1) / runner.threads() + 1);
  sweep(runner, all_rows, slab_rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; row += block_rows) {
      join_rows(row, std::min(end, row + block_rows), begin, end);
      runner.poll();
    }
  });
  for (std::size_t seam = slab_rows; seam < all_rows; seam += slab_rows) {
    join_rows(seam, std::min(all_rows, seam + shape.rows()), 0, seam);
  }

  std::vector<std::int32_t> numbers(run_count);
  std::int32_t count = 0;
  for (std::int32_t run = 0; run < run_count; ++run) {
    const std::int32_t root = regions.find(run);
    numbers[run] = root == run ? count++ : numbers[root];
  }
  const auto paint_runs = simd::kernels<simd::RegionKernels>().paint_runs;
  sweep(runner, all_rows, block_rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const Row row = row_at(index);
      paint_runs(&labels[index * columns], columns, row.edges, numbers.data() + row.first_run,
                 row.runs);
    }
  });
  return count;
}

}  // namespace dynaclust
