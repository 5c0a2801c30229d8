// Between points and (n, 2) arrays of rows and columns.
#pragma once

#include "convert.hpp"
#include "striate/local.hpp"

namespace striate::python {

inline std::vector<Point> to_points(const Array<Index>& pairs) {
  const View<const Index> view = to_view(pairs);
  if (view.columns != 2) throw py::value_error("expected (n, 2) rows and columns");
  std::vector<Point> points(view.rows);
  for (Index i = 0; i < view.rows; ++i) points[i] = {view(i, 0), view(i, 1)};
  return points;
}

inline Array<Index> from_points(std::span<const Point> points) {
  Array<Index> pairs({std::ssize(points), Index{2}});
  Index* out = pairs.mutable_data();
  for (const Point point : points) {
    *out++ = point.row;
    *out++ = point.column;
  }
  return pairs;
}

}  // namespace striate::python
