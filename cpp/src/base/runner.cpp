#include "dynaclust/runner.hpp"

#include <cstdlib>
#include <exception>
#include <system_error>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>

#include <fstream>
#include <sstream>
#include <string>
#endif

namespace dynaclust {
namespace {

constexpr std::chrono::milliseconds kPollInterval{25};

// Unwinds a worker whose job has already failed on another thread.
struct Abandoned {};

thread_local int worker_index = 0;
thread_local bool in_parallel_for = false;

void on_new_threads(int threads, const std::function<void()>& work) {
  std::vector<std::thread> others;
  others.reserve(threads);
  try {
    for (int index = 1; index < threads; ++index) {
      others.emplace_back([&work, index] {
        worker_index = index;
        work();
      });
    }
  } catch (const std::system_error&) {  // Fewer threads do the same tasks.
  }
  work();
  for (std::thread& other : others) other.join();
}

#ifdef _OPENMP
// Whether this process is a child of fork that has started no program since. Only Linux tells.
bool was_forked() {
  constexpr unsigned kForkedWithoutExec = 0x40;
  std::string status, field;
  std::getline(std::ifstream("/proc/self/stat"), status);
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  for (int before_flags = 0; before_flags < 6; ++before_flags) fields >> field;
  unsigned flags = 0;
  return fields >> flags && (flags & kForkedWithoutExec);
}

// OpenMP's threads do not survive fork, and a child would wait for them for ever. Any library may
// have started them, even before this one was loaded.
bool openmp_may_hang = was_forked();

#ifdef KMP_VERSION_MAJOR
// LLVM's runtime hangs in the child even if it was paused.
const int fork_handler_error = pthread_atfork(nullptr, nullptr, [] { openmp_may_hang = true; });
#else
// Pausing waits for the threads, so it too would hang if they were already lost.
const int fork_handler_error = pthread_atfork(
    [] {
      if (!openmp_may_hang) omp_pause_resource_all(omp_pause_soft);
    },
    nullptr, nullptr);
#endif

void on_each_thread(int threads, const std::function<void()>& work) {
  if (openmp_may_hang || fork_handler_error) return on_new_threads(threads, work);
#pragma omp parallel num_threads(threads)
  {
    worker_index = omp_get_thread_num();
    work();
  }
}
#else
void on_each_thread(int threads, const std::function<void()>& work) {
  on_new_threads(threads, work);
}
#endif

}  // namespace

#ifdef _OPENMP
int available_threads() { return omp_get_max_threads(); }
bool built_with_openmp() { return true; }

std::vector<int> bound_cores() {
  std::vector<int> cores;
  if (omp_get_proc_bind() == omp_proc_bind_false) return cores;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t known = cores.size();
    cores.resize(known + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data() + known);
  }
  return cores;
}
#else
// joblib and Dask limit their workers by this variable.
int available_threads() {
  const char* asked = std::getenv("OMP_NUM_THREADS");
  const int limit = asked ? std::atoi(asked) : 0;
  return limit > 0 ? limit : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}
bool built_with_openmp() { return false; }
std::vector<int> bound_cores() { return {}; }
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
