#include "dynaclust/runner.hpp"

#include <exception>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace dynaclust {
namespace {

constexpr std::chrono::milliseconds kPollInterval{25};

// Unwinds a worker whose job has already failed on another thread.
struct Abandoned {};

thread_local int worker_index = 0;
thread_local bool in_parallel_for = false;

#ifdef _OPENMP
// OpenMP's threads do not survive fork, and a child would wait for them for ever.
#ifdef KMP_VERSION_MAJOR
// LLVM's runtime hangs in the child even if it was paused, so the child does without threads.
bool threads_are_usable() {
  static bool forked = false;
  static const int registered = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return registered == 0 && !forked;
}
#else
bool threads_are_usable() {
  static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  return registered == 0;
}
#endif

void on_each_thread(int threads, const std::function<void()>& work) {
  if (!threads_are_usable()) return work();
#pragma omp parallel num_threads(threads)
  {
    worker_index = omp_get_thread_num();
    work();
  }
}
#else
void on_each_thread(int, const std::function<void()>& work) { work(); }
#endif

}  // namespace

#ifdef _OPENMP
int available_threads() { return omp_get_max_threads(); }
bool built_with_openmp() { return true; }
#else
int available_threads() { return 1; }
bool built_with_openmp() { return false; }
#endif

Runner::Runner(int threads, Poll poll)
    : threads_(threads > 0 ? std::min(threads, available_threads()) : available_threads()),
      poll_(std::move(poll)) {}

int Runner::worker() { return worker_index; }

void Runner::poll() const {
  if (stopping_.load(std::memory_order_relaxed)) throw Abandoned{};
  if (!poll_ || std::this_thread::get_id() != owner_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_poll_ < kPollInterval) return;
  last_poll_ = now;
  poll_();
}

void Runner::parallel_for(std::size_t tasks, const std::function<void(std::size_t)>& body) const {
  if (threads_ == 1 || tasks < 2 || in_parallel_for) {
    for (std::size_t task = 0; task < tasks; ++task) {
      poll();
      body(task);
    }
    return;
  }

  std::atomic<std::size_t> next{0};
  std::atomic<int> busy{0};
  std::exception_ptr failure;
  on_each_thread(static_cast<int>(std::min<std::size_t>(threads_, tasks)), [&] {
    in_parallel_for = true;
    const bool polls = poll_ && std::this_thread::get_id() == owner_;
    if (!polls) ++busy;
    try {
      for (std::size_t task = next++; task < tasks; task = next++) {
        poll();
        body(task);
      }
      // Another thread's last task may be long, and only this one can hear an interruption.
      while (polls && busy > 0) {
        poll();
        std::this_thread::yield();
      }
    } catch (const Abandoned&) {
    } catch (...) {
      if (!stopping_.exchange(true)) failure = std::current_exception();
    }
    if (!polls) --busy;
    in_parallel_for = false;
  });
  stopping_ = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace dynaclust
