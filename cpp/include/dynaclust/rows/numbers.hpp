// Reading plain numbers that have crossed from another process or a file.
#pragma once

#include <cstdint>

#include "dynaclust/errors.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

// Each moves `numbers` past what it takes.
inline double take_number(Span<const double>& numbers) {
  if (numbers.empty()) require(false, "the numbers are cut short");
  const double number = numbers[0];
  numbers = {numbers.data() + 1, numbers.size() - 1};
  return number;
}

inline std::int32_t take_whole(Span<const double>& numbers, double least, double most) {
  const double number = take_number(numbers);
  if (!(number >= least && number <= most)) require(false, "a count or index is out of range");
  return static_cast<std::int32_t>(number);
}

}  // namespace dynaclust
