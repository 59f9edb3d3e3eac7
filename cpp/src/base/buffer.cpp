#include "base/buffer.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace dynaclust {

void prefer_large_pages([[maybe_unused]] void* begin, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kLargePage = 2 << 20;
  if (bytes >= 2 * kLargePage && std::align(kLargePage, kLargePage, begin, bytes)) {
    madvise(begin, bytes / kLargePage * kLargePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace dynaclust
