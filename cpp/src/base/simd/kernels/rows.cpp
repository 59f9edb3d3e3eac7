#include "base/simd/row_kernels.hpp"
#include "base/simd/vector.hpp"

namespace dynaclust::simd {
namespace {

using Doubles = double __attribute__((vector_size(kVectorBytes)));
using Bits = std::uint64_t __attribute__((vector_size(kVectorBytes)));
constexpr std::size_t kRows = kVectorBytes / sizeof(double);
constexpr double kInfinity = __builtin_inf();

inline Doubles all(double value) { return value - Doubles{}; }

template <int kColumns, typename Coordinate>
void read_columns(const Coordinate* __restrict rows, std::size_t size, RowBatch& __restrict batch) {
  for (std::size_t row = 0; row < size; ++row) {
    for (int axis = 0; axis < kColumns; ++axis)
      batch.values[axis][row] = rows[row * kColumns + axis];
  }
  for (std::size_t row = size; row % kRows != 0; ++row) {
    for (int axis = 0; axis < kColumns; ++axis) batch.values[axis][row] = __builtin_nan("");
  }
  batch.columns = kColumns;
  batch.size = size;
  batch.next_rows = reinterpret_cast<std::uintptr_t>(rows + size * kColumns);
  batch.row_bytes = kColumns * sizeof(Coordinate);
}

template <typename Coordinate>
void read(const Coordinate* rows, int columns, std::size_t size, RowBatch& batch) {
  if (columns == 1) read_columns<1>(rows, size, batch);
  if (columns == 2) read_columns<2>(rows, size, batch);
  if (columns == 3) read_columns<3>(rows, size, batch);
}

template <int kColumns>
inline void fetch_ahead(const RowBatch& batch, std::size_t row) {
  for (std::size_t offset = 0; offset < kColumns * kVectorBytes; offset += 64) {
    __builtin_prefetch(
        reinterpret_cast<const void*>(batch.next_rows + row * batch.row_bytes + offset));
  }
}

// 0 in the lanes of finite rows, and NaN in the others.
template <int kColumns>
inline Doubles zero_if_finite(const RowBatch& batch, std::size_t row) {
  Doubles zero{};
  for (int axis = 0; axis < kColumns; ++axis) {
    const auto value = load<Doubles>(&batch.values[axis][row]);
    zero += value - value;
  }
  return zero;
}

// Bit i is set if lane i is above zero.
inline std::uint32_t positive_rows(Doubles values) {
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
  return _mm512_cmp_pd_mask(values, Doubles{}, _CMP_GT_OQ);
#elif defined(__AVX2__)
  return _mm256_movemask_pd(Doubles(values > 0));
#else
  return (values[0] > 0) | (values[1] > 0) << 1;
#endif
}

template <int kColumns>
std::size_t census_of(const RowBatch& batch, const double* weights, std::uint64_t ceiling,
                      BatchCensus& census, std::uint32_t* listed) {
  double padded_weights[kBatchRows + kRows];
  if (weights) {
    __builtin_memcpy(padded_weights, weights, batch.size * sizeof(double));
    store(padded_weights + batch.size, Doubles{});
  }
  Doubles low[kColumns], high[kColumns], total{}, finite{};
  for (int axis = 0; axis < kColumns; ++axis) low[axis] = all(kInfinity), high[axis] = -low[axis];
  std::size_t count = 0;
  for (std::size_t first = 0; first < batch.size; first += 64) {
    std::uint64_t wanted = 0;
    for (std::size_t row = first; row < first + 64 && row < batch.size; row += kRows) {
      fetch_ahead<kColumns>(batch, row);
      const Doubles zero = zero_if_finite<kColumns>(batch, row);
      const Doubles weight = zero + (weights ? load<Doubles>(padded_weights + row) : all(1));
      finite += zero == 0 ? all(1) : Doubles{};
      total += weight > 0 ? weight : Doubles{};
      // Adding this also takes the sign from a zero. NaN loses every comparison.
      const Doubles zero_if_counted = weight > 0 ? Doubles{} : all(__builtin_nan(""));
      Bits bits[3]{};
      for (int axis = 0; axis < kColumns; ++axis) {
        const Doubles value = load<Doubles>(&batch.values[axis][row]) + zero_if_counted;
        low[axis] = value < low[axis] ? value : low[axis];
        high[axis] = value > high[axis] ? value : high[axis];
        bits[axis] = Bits(value);
      }
      const Doubles kept = row_hash(bits) <= ceiling ? weight : Doubles{};
      wanted |= std::uint64_t{positive_rows(kept)} << (row - first);
    }
    for (; wanted; wanted &= wanted - 1) listed[count++] = first + __builtin_ctzll(wanted);
  }
  census.rows_not_finite += batch.size;
  for (std::size_t lane = 0; lane < kRows; ++lane) {
    census.weight += total[lane];
    census.rows_not_finite -= static_cast<std::int32_t>(finite[lane]);
    for (int axis = 0; axis < kColumns; ++axis) {
      census.low[axis] = low[axis][lane] < census.low[axis] ? low[axis][lane] : census.low[axis];
      census.high[axis] =
          high[axis][lane] > census.high[axis] ? high[axis][lane] : census.high[axis];
    }
  }
  return count;
}

std::size_t take_census(const RowBatch& batch, const double* weights, std::uint64_t ceiling,
                        BatchCensus& census, std::uint32_t* listed) {
  const auto work = batch.columns == 1   ? census_of<1>
                    : batch.columns == 2 ? census_of<2>
                                         : census_of<3>;
  return work(batch, weights, ceiling, census, listed);
}

}  // namespace

DYNACLUST_KERNELS(RowKernels, read<float>, read<double>, take_census)

}  // namespace dynaclust::simd
