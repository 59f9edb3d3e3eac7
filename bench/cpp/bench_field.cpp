// Times each stage of the field at each instruction set and thread count, and holds the hot ones
// against what this machine's memory and arithmetic allow. An argument picks stages by name.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>

#include "dynaclust/field/binning.hpp"
#include "dynaclust/field/integrator.hpp"
#include "dynaclust/field/regions.hpp"
#include "dynaclust/isa.hpp"

using namespace dynaclust;

namespace {

const Gaussian kBlur{1.3};
const Dynamics kNarrow{Kernel{{{1.3, 0.1}, {2.6, -0.1}}}, 0.003, 1, 0.125};
const Dynamics kWide{Kernel{{{1.3, 0.1}, {65, -0.1}}}, 0.003, 1, 0.125};

double fastest_seconds(const std::function<void()>& work) {
  double best = HUGE_VAL, spent = 0;
  for (int repeat = 0; repeat < 3 || spent < 0.08; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
    spent += took.count();
  }
  return best;
}

// Independent chains of products and of sums, as many as keep the arithmetic units busy. The
// library fuses no multiply with an add, so neither does this.
template <typename Vector>
[[gnu::always_inline]] inline double spin() {
  constexpr int kChains = 7, kRounds = 200000;
  volatile float seed = 1;
  const Vector one = Vector{} + seed;
  Vector products[kChains], sums[kChains];
  for (int chain = 0; chain < kChains; ++chain) products[chain] = sums[chain] = one * seed;
  for (int round = 0; round < kRounds; ++round) {
    for (int chain = 0; chain < kChains; ++chain) {
      products[chain] *= one;
      sums[chain] += one;
    }
  }
  for (int chain = 0; chain < kChains; ++chain) {
    const Vector result = products[chain] + sums[chain];
    for (unsigned lane = 0; lane < sizeof one / sizeof seed; ++lane) seed = result[lane];
  }
  return 2.0 * kChains * kRounds * sizeof one / sizeof seed;
}

using Four = float __attribute__((vector_size(16)));
#ifdef __x86_64__
using Eight = float __attribute__((vector_size(32)));
using Sixteen = float __attribute__((vector_size(64)));
[[gnu::target("avx2")]] double spin_avx2() { return spin<Eight>(); }
[[gnu::target("avx512f")]] double spin_avx512() { return spin<Sixteen>(); }
#endif

double spin_with([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
  if (isa != Isa::baseline) return isa == Isa::avx2 ? spin_avx2() : spin_avx512();
#endif
  return spin<Four>();
}

double flops_per_second(Isa isa, const Runner& runner) {
  const double flops = spin_with(isa) * runner.threads();
  return flops / fastest_seconds(
                     [&] { runner.parallel_for(runner.threads(), [&](auto) { spin_with(isa); }); });
}

// The time to move that many bytes with the C library's copy, half read and half written.
double copy_seconds(std::size_t bytes, const Runner& runner) {
  const std::vector<char> from(bytes / 2, 1);
  std::vector<char> to(bytes / 2);
  return fastest_seconds([&] {
    runner.parallel_blocks(to.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
      std::copy_n(&from[begin], end - begin, &to[begin]);
    });
  });
}

// Thirty Gaussians and a tenth of uniform background, in the unit cube.
std::vector<float> make_points(std::size_t count, int dimensions) {
  std::mt19937 random(0);
  std::uniform_real_distribution<float> uniform;
  std::normal_distribution<float> normal(0, 0.02f);
  std::vector<float> centres(30 * dimensions), points(count * dimensions);
  for (float& centre : centres) centre = 0.1f + 0.8f * uniform(random);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const bool background = i >= points.size() / 10 * 9;
    points[i] = background ? uniform(random) : centres[i % centres.size()] + normal(random);
  }
  return points;
}

struct Stage {
  std::string name;
  double flops;       // the least that the method needs; 0 where arithmetic is not the job
  std::size_t bytes;  // each array read or written once
  std::function<void(const Runner&)> work;
};

void report(const Stage& stage, const std::string& grid) {
  std::vector<int> thread_counts{1};
  if (available_threads() > 1) thread_counts.push_back(available_threads());
  for (const Isa isa : supported_isas()) {
    use_isa(isa_name(isa));
    double alone = 0;
    for (const int threads : thread_counts) {
      const Runner runner(threads);
      const double seconds = fastest_seconds([&] { stage.work(runner); });
      if (threads == 1) alone = seconds;
      std::printf("| %s | %s | %s | %d | %.3f | %.2fx |", stage.name.c_str(), grid.c_str(),
                  isa_name(isa), threads, seconds * 1e3, alone / seconds);
      for (const double least : {stage.flops ? stage.flops / flops_per_second(isa, runner) : 0,
                                 stage.bytes ? copy_seconds(stage.bytes, runner) : 0}) {
        least ? std::printf(" %.0f%% |", 100 * least / seconds) : std::printf(" |");
      }
      std::printf("\n");
    }
  }
}

void run(int dimensions, std::size_t side, const std::string& wanted) {
  const GridShape shape(std::vector<std::size_t>(dimensions, side));
  const double cell = 1.0 / static_cast<double>(side - 1);
  const GridFrame frame{shape, {0, 0, 0}, {cell, cell, cell}};
  const std::size_t cells = shape.cells();
  const std::vector<float> points = make_points(1000000, dimensions);
  std::vector<std::int64_t> counts(cells);
  add_points<float>(points, {}, frame, counts, Runner());
  std::vector<float> blurred(counts.begin(), counts.end());
  std::vector<float> input = blur(blurred, shape, kBlur, Runner()), state(cells);
  const float peak = *std::max_element(input.begin(), input.end());
  for (std::size_t i = 0; i < cells; ++i) state[i] = (input[i] /= peak) - 0.05f;

  Convolution blurring(shape, Kernel{{kBlur}});
  Integrator narrow(shape, kNarrow, input, state), wide(shape, kWide, input, state);
  std::vector<std::int32_t> labels(cells);
  const auto flops_of = [&](const Gaussian& gaussian) {
    return static_cast<double>(cells * dimensions * (3 * gaussian.radius() + 1));
  };
  const auto& terms = kNarrow.kernel.gaussians;
  const Stage stages[] = {
      {"bin 1e6 points", 0, 0,
       [&](const Runner& runner) { add_points<float>(points, {}, frame, counts, runner); }},
      {"blur", flops_of(kBlur), 8 * cells,
       [&](const Runner& runner) { blurring.apply(input, runner, blurred); }},
      {"Euler step", flops_of(terms[0]) + flops_of(terms[1]) + 6.0 * cells, 20 * cells,
       [&](const Runner& runner) { narrow.step(runner); }},
      {"Euler step, gamma 50", 0, 20 * cells, [&](const Runner& runner) { wide.step(runner); }},
      {"label regions", 0, 8 * cells,
       [&](const Runner& runner) { label_regions(state, shape, labels, runner); }},
  };
  for (const Stage& stage : stages) {
    if (stage.name.find(wanted) == std::string::npos) continue;
    report(stage, std::to_string(side) + "^" + std::to_string(dimensions));
  }
}

}  // namespace

int main(int count, char** arguments) {
  const Runner alone(1), all;
  for (const Isa isa : supported_isas()) {
    std::printf("%s: %.0f Gflop/s on one thread, without fused multiply-add\n", isa_name(isa),
                flops_per_second(isa, alone) / 1e9);
  }
  for (const std::size_t megabytes : {8, 256}) {
    const double gigabytes = static_cast<double>(megabytes << 20) / 1e9;
    std::printf("copying within %zu MB: %.0f GB/s on one thread, %.0f on %d\n", megabytes,
                gigabytes / copy_seconds(megabytes << 20, alone),
                gigabytes / copy_seconds(megabytes << 20, all), all.threads());
  }
  std::printf(
      "\n| Stage | Grid | Instructions | Threads | ms | Thread gain | Of arithmetic limit "
      "| Of memory limit |\n|---|---|---|--:|--:|--:|--:|--:|\n");
  run(2, 1024, count > 1 ? arguments[1] : "");
  run(3, 128, count > 1 ? arguments[1] : "");
}
