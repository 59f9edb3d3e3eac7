#include "dynaclust/isa.hpp"

#include <atomic>
#include <cstdlib>
#include <stdexcept>

namespace dynaclust {
namespace {

Isa supported_isa_named(const std::string& name) {
  std::string choices;
  for (const Isa isa : supported_isas()) {
    if (name == isa_name(isa)) return isa;
    choices += (choices.empty() ? "" : ", ") + std::string(isa_name(isa));
  }
  throw std::invalid_argument("the instruction set '" + name +
                              "' is not available here; DYNACLUST_ISA may be one of: " + choices);
}

std::atomic<Isa>& chosen_isa() {
  static std::atomic<Isa> chosen = [] {
    const char* name = std::getenv("DYNACLUST_ISA");
    return name && *name ? supported_isa_named(name) : supported_isas().back();
  }();
  return chosen;
}

}  // namespace

const char* isa_name(Isa isa) {
  constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};
  return kNames[static_cast<int>(isa)];
}

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas{Isa::baseline};
#ifdef DYNACLUST_X86_KERNELS
  if (__builtin_cpu_supports("avx2")) isas.push_back(Isa::avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    isas.push_back(Isa::avx512);
  }
#endif
  return isas;
}

Isa active_isa() { return chosen_isa(); }

void use_isa(const std::string& name) { chosen_isa() = supported_isa_named(name); }

}  // namespace dynaclust
