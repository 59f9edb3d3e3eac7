#include "check.hpp"
#include "dynaclust/runner.hpp"

using dynaclust::Runner;

TEST(parallel_blocks_visit_each_index_once) {
  std::vector<int> visits(1000);
  Runner().parallel_blocks(visits.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) ++visits[i];
  });
  CHECK(visits == std::vector<int>(1000, 1));
}

TEST(an_exception_in_a_task_reaches_the_caller) {
  CHECK(check::throws<std::domain_error>([] {
    Runner().parallel_for(100, [](std::size_t task) {
      if (task == 57) throw std::domain_error("task");
    });
  }));
}

TEST(a_throwing_poll_stops_endless_tasks) {
  const Runner runner(0, [] { throw std::domain_error("stop"); });
  CHECK(check::throws<std::domain_error>([&] {
    runner.parallel_for(4, [&](std::size_t) {
      for (;;) runner.poll();
    });
  }));
}
