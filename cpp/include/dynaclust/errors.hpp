// How the core refuses bad input.
#pragma once

#include <sstream>
#include <stdexcept>

namespace dynaclust {

// Throws std::invalid_argument (ValueError in Python), with the parts joined into its message.
template <typename... Parts>
void require(bool condition, const Parts&... parts) {
  if (condition) return;
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

}  // namespace dynaclust
