// The few lines of harness that the C++ tests need; a build downloads nothing.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace check {

inline std::vector<std::pair<const char*, void (*)()>>& tests() {
  static std::vector<std::pair<const char*, void (*)()>> all;
  return all;
}

inline void that(bool condition, const char* text, const char* file, int line) {
  if (!condition) throw std::logic_error(file + (":" + std::to_string(line)) + ": " + text);
}

template <typename Error, typename Work>
bool throws(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return true;
  }
  return false;
}

}  // namespace check

#define TEST(name)                                                                   \
  static void name();                                                                \
  static const bool name##_added = (check::tests().emplace_back(#name, name), true); \
  static void name()

#define CHECK(...) check::that((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
