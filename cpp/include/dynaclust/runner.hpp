// Threads, progress and interruption: the one home of each.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace dynaclust {

// The threads that OpenMP allows now. In a build without it, OMP_NUM_THREADS or else the cores.
int available_threads();
bool built_with_openmp();
// The cores that OMP_PROC_BIND or OMP_PLACES has OpenMP bind its threads to; otherwise none.
std::vector<int> bound_cores();

// Carries out one job. Results never depend on the thread count: callers split their work into
// tasks by its size alone.
class Runner {
 public:
  // Called about every 25 ms on the thread that made the runner. It stops the job by throwing.
  using Poll = std::function<void()>;

  // No threads means available_threads(), which is also the most that are ever used.
  explicit Runner(int threads = 0, Poll poll = {});

  int threads() const { return threads_; }

  // Long serial loops call this every millisecond or so; it costs one look at the clock.
  void poll() const;

  // Calls body(task) for each task in [0, tasks), polling between them. The first exception stops
  // the rest and is thrown again here. Inside another parallel_for it runs on the caller's thread.
  void parallel_for(std::size_t tasks, const std::function<void(std::size_t)>& body) const;

  // Calls body(begin, end) for consecutive blocks of [0, size).
  template <typename Body>
  void parallel_blocks(std::size_t size, std::size_t block, const Body& body) const {
    parallel_for((size + block - 1) / block,
                 [&](std::size_t task) { body(task * block, std::min(size, (task + 1) * block)); });
  }

  // Inside a parallel_for body: an index below threads() that no concurrent body shares.
  static int worker();

 private:
  int threads_;
  Poll poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  mutable std::chrono::steady_clock::time_point last_poll_ = std::chrono::steady_clock::now();
  mutable std::atomic<bool> stopping_{false};
};

}  // namespace dynaclust
