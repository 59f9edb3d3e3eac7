// The instruction set that the vector kernels use. Results are the same, bit for bit, with each.
#pragma once

#include <string>
#include <vector>

namespace dynaclust {

// The baseline is whatever the compiler targets by default: SSE2 on x86-64, NEON on Arm.
enum class Isa { baseline, avx2, avx512 };

const char* isa_name(Isa isa);

// Those that both this build and this processor have, slowest first.
std::vector<Isa> supported_isas();

// The last supported one, unless use_isa or the variable DYNACLUST_ISA names another.
Isa active_isa();

// For the whole process. Throws if the name is not that of a supported instruction set.
void use_isa(const std::string& name);

}  // namespace dynaclust
