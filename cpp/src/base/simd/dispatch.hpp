// Every file in simd/kernels is compiled once for each instruction set. To add one:
//   1. declare a struct of function pointers, say Table, in a header beside this one;
//   2. write the functions in simd/kernels, in an unnamed namespace, with the types of vector.hpp;
//   3. end that file with DYNACLUST_KERNELS(Table, first_function, second_function);
//   4. call kernels<Table>().first_function(...).
// A kernel file must not use inline functions or templates from outside simd/ (std::min, Span,
// std::vector): the linker keeps one copy of each, and could keep the AVX-512 one for everybody.
#pragma once

#include "dynaclust/isa.hpp"

namespace dynaclust::simd {

template <typename Table, Isa isa>
const Table& compiled();

template <typename Table>
const Table& kernels() {
#ifdef DYNACLUST_X86_KERNELS
  const Isa isa = active_isa();
  if (isa == Isa::avx512) return compiled<Table, Isa::avx512>();
  if (isa == Isa::avx2) return compiled<Table, Isa::avx2>();
#endif
  return compiled<Table, Isa::baseline>();
}

}  // namespace dynaclust::simd

// For use inside namespace dynaclust::simd.
#define DYNACLUST_KERNELS(Table, ...)                         \
  template <>                                                 \
  const Table& compiled<Table, Isa::DYNACLUST_KERNEL_ISA>() { \
    static constexpr Table table{__VA_ARGS__};                \
    return table;                                             \
  }
