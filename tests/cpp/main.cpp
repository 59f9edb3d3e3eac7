#include <cstdio>

#include "check.hpp"

int main() {
  int failures = 0;
  for (const auto& [name, test] : check::tests()) {
    try {
      test();
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", name, error.what());
      ++failures;
    }
  }
  std::printf("%zu tests, %d failed\n", check::tests().size(), failures);
  return failures > 0;
}
