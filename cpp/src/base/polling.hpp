// A serial loop over short steps that still hears an interruption.
#pragma once

#include "dynaclust/runner.hpp"

namespace dynaclust {

template <typename Visit>
void for_each_polling(std::size_t size, const Runner& runner, const Visit& visit) {
  for (std::size_t i = 0; i < size; ++i) {
    if (i % 512 == 511) runner.poll();
    visit(i);
  }
}

}  // namespace dynaclust
