// The shape of a grid of one, two or three dimensions, stored in C order.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace dynaclust {

class GridShape {
 public:
  // Cells are indexed with 32 bits.
  static constexpr std::size_t kMaxCells = std::size_t{1} << 30;

  // Throws unless there are one to three extents, none zero, with at most kMaxCells in all.
  explicit GridShape(const std::vector<std::size_t>& extents);

  int dimensions() const { return dimensions_; }
  std::size_t extent(int axis) const { return padded_[3 - dimensions_ + axis]; }
  std::vector<std::size_t> extents() const { return {padded_.end() - dimensions_, padded_.end()}; }
  std::size_t cells() const { return planes() * rows() * columns(); }

  // Any grid seen as three-dimensional: the axes that it lacks come first, with extent 1.
  std::size_t planes() const { return padded_[0]; }
  std::size_t rows() const { return padded_[1]; }
  std::size_t columns() const { return padded_[2]; }

  // Throws unless `size` is the number of cells.
  void require_cells(std::size_t size, const char* name) const;

 private:
  int dimensions_;
  std::array<std::size_t, 3> padded_{1, 1, 1};
};

}  // namespace dynaclust
