// The arithmetic that a pass does on every row of one to three columns.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dynaclust::simd {

inline constexpr std::size_t kBatchRows = 512;

// Rows turned into columns. Past `size` they are NaN, up to a whole number of vectors.
struct alignas(64) RowBatch {
  double values[3][kBatchRows];
  int columns;
  std::size_t size;
  std::uintptr_t next_rows, row_bytes;  // What to fetch from memory while these are worked on.
};

struct BatchCensus {
  double low[3], high[3], weight;
  std::size_t rows_not_finite;
};

struct RowKernels {
  void (*read_singles)(const float* rows, int columns, std::size_t size, RowBatch& batch);
  void (*read_doubles)(const double* rows, int columns, std::size_t size, RowBatch& batch);

  // Adds the finite rows of positive weight to `census`, and lists those whose hash is at most
  // `ceiling`. Returns their number. No weights means 1 for each.
  std::size_t (*take_census)(const RowBatch& batch, const double* weights, std::uint64_t ceiling,
                             BatchCensus& census, std::uint32_t* listed);
};

// The hash of a row, from the bits of its three coordinates. `Bits` is 64 bits or a vector of them.
// It has internal linkage, so that each instruction set keeps its own copy.
template <typename Bits>
static inline Bits row_hash(const Bits (&coordinates)[3]) {
  Bits mixed{};
  for (const Bits& bits : coordinates) {
    mixed = (mixed ^ bits) * std::uint64_t{0x9e3779b97f4a7c15};
    mixed ^= mixed >> 32;
  }
  return mixed * std::uint64_t{0xd6e8feb86659fd93};
}

}  // namespace dynaclust::simd
