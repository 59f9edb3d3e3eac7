// The lateral term under Heaviside firing: the sum of one copy of the kernel, its stamp, for each
// firing cell. It is held in integers, so the order of the stamps cannot matter.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "base/simd/field_kernels.hpp"
#include "dynaclust/field/grid.hpp"
#include "dynaclust/field/kernel.hpp"

namespace dynaclust {

// It is the sum of two halves, which take the stamps of even and of odd columns of tiles. Each half
// is shifted so that its windows are whole cache lines, which doubles the speed of stamping.
//
// A layer is a step along the outermost axis: a plane of a volume, and otherwise a row.
class StampedLateral {
 public:
  StampedLateral(const GridShape& shape, const Kernel& kernel);

  const std::int16_t* values() const { return values_; }
  float unit() const { return unit_; }
  // No pattern of firing cells gives a lower lateral term than this.
  float lowest() const { return lowest_; }
  // How far the stamp reaches, in planes, rows and columns.
  const std::array<std::size_t, 3>& radii() const { return radii_; }

  std::size_t second_half() const { return second_half_; }
  std::size_t row_stride() const { return row_stride_; }
  std::uint32_t index(std::size_t plane, std::size_t row, std::size_t column) const {
    return static_cast<std::uint32_t>((plane + radii_[0]) * plane_stride_ +
                                      (row + radii_[1]) * row_stride_ + margin_ + column);
  }

  // Stamps the flips onto layers [first_layer, end_layer) alone, so threads can own a range each.
  void apply(const simd::Flips* begin, const simd::Flips* end, std::size_t first_layer,
             std::size_t end_layer, std::vector<std::int16_t>& scratch);

 private:
  std::vector<double> octant_weights(const GridShape& shape, const Kernel& kernel) const;
  std::vector<std::int16_t> round_weights(const std::vector<double>& weights);
  void lay_out_rows(const std::vector<std::int16_t>& weights);

  bool layers_are_planes_;
  std::array<std::size_t, 3> radii_;
  std::size_t margin_, window_, second_half_, row_stride_, plane_stride_;
  float unit_, lowest_;
  std::vector<std::int16_t> profiles_;
  std::vector<simd::StampRow> rows_;
  std::vector<std::size_t> layer_starts_;  // into rows_, for each layer of the stamp
  // With a margin, so that no stamp needs clipping. From calloc, so unstamped pages cost nothing.
  std::unique_ptr<std::int16_t, void (*)(void*)> storage_{nullptr, std::free};
  std::int16_t* values_;
};

}  // namespace dynaclust
