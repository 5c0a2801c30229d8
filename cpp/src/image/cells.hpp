// An image cut into cells, for statistics by region.
#pragma once

#include <algorithm>

#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {

// Cell (i, j) has rows [tops[i], tops[i + 1]) and columns [lefts[j], lefts[j + 1]).
struct CellEdges {
  List<Index> tops;
  List<Index> lefts;

  // Cells of one size from the top left. The last in each direction may be smaller.
  static CellEdges of_size(Shape image, Shape cell) {
    const auto cut = [](Index side, Index length) {
      List<Index> edges;
      for (Index edge = 0; edge < side; edge += std::min(length, side)) edges.push_back(edge);
      edges.push_back(side);
      return edges;
    };
    return {cut(image.rows, cell.rows), cut(image.columns, cell.columns)};
  }

  // So many cells, whose sides differ by one pixel at most.
  static CellEdges of_grid(Shape image, Shape grid) {
    require(grid.rows > 0 && grid.columns > 0, "the grid is ", grid, "; it needs a cell or more");
    require(grid.rows <= image.rows && grid.columns <= image.columns, "the image is ", image,
            ", which is too small for a grid of ", grid);
    const auto cut = [](Index side, Index count) {
      List<Index> edges;
      for (Index i = 0; i <= count; ++i) edges.push_back(i * side / count);
      return edges;
    };
    return {cut(image.rows, grid.rows), cut(image.columns, grid.columns)};
  }

  [[nodiscard]] Shape shape() const { return {std::ssize(tops) - 1, std::ssize(lefts) - 1}; }

  // The row of cells that holds row y of the image.
  [[nodiscard]] Index row_at(Index y) const {
    return std::ranges::upper_bound(tops, y) - tops.begin() - 1;
  }

  // The part of a map that lies in one cell. Cells are numbered in reading order.
  template <class T>
  [[nodiscard]] View<T> part(View<T> map, Index cell) const {
    const Index i = cell / shape().columns;
    const Index j = cell % shape().columns;
    return {&map(tops[i], lefts[j]), {tops[i + 1] - tops[i], lefts[j + 1] - lefts[j]}, map.stride};
  }
};

}  // namespace striate
