#include "grid/networks.hpp"

#include <iterator>

namespace dynaclust {
namespace {

constexpr float kTrained[]{
#include "grid/weights.txt"
};

}  // namespace

Networks::Networks(Span<const float> weights)
    : unread(weights.empty() ? Span<const float>{kTrained, std::size(kTrained)} : weights),
      screen(unread),
      judge(unread),
      member(unread),
      seam(unread),
      verdict(unread) {}

}  // namespace dynaclust
