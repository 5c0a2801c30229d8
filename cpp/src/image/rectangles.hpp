// Arithmetic on rectangles of an image.
#pragma once

#include <algorithm>
#include <cmath>

#include "striate/region.hpp"

namespace striate {

// The first row and the first column after the region.
inline Index bottom(const Region& region) { return region.top + region.shape.rows; }
inline Index right(const Region& region) { return region.left + region.shape.columns; }

inline Index longer(Shape shape) { return std::max(shape.rows, shape.columns); }

// `region` with a margin on every side, within an image of shape `limit`.
inline Region grown(const Region& region, double margin, Shape limit) {
  const auto pixels = static_cast<Index>(std::ceil(std::min(margin, double{kMaxSide})));
  const Index top = std::max<Index>(region.top - pixels, 0);
  const Index left = std::max<Index>(region.left - pixels, 0);
  return {top,
          left,
          {std::min(bottom(region) + pixels, limit.rows) - top,
           std::min(right(region) + pixels, limit.columns) - left}};
}

inline Image cropped(Image image, const Region& region) {
  image.data += region.top * image.row_stride + region.left * image.column_stride;
  image.shape = region.shape;
  return image;
}

template <class T>
View<T> cropped(View<T> view, const Region& region) {
  return {view.row(region.top) + region.left, region.shape, view.stride};
}

}  // namespace striate
