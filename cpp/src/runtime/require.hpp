// Argument checks. A message is built only when its check fails.
#pragma once

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "striate/view.hpp"

namespace striate {

inline std::ostream& operator<<(std::ostream& stream, Shape shape) {
  return stream << shape.rows << " x " << shape.columns;
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) refuse(parts...);
}

// NaN fails too.
inline void require_within(const char* name, double value, double least, double most) {
  require(value >= least && value <= most, name, " is ", value, "; it must be from ", least, " to ",
          most);
}

inline void require_image_shape(Shape shape) {
  require(shape.rows > 0 && shape.columns > 0, "the image is empty: its size is ", shape);
  require(shape.rows <= kMaxSide && shape.columns <= kMaxSide && shape.size() <= kMaxPixels,
          "the image is ", shape, "; the limits are ", kMaxPixels, " pixels and ", kMaxSide,
          " on a side");
}

inline void require_pixels(const Image& image) {
  require_image_shape(image.shape);
  require(image.data != nullptr, "the image has no data");
  // Rows must follow one another, or else columns must. A stride of 0 repeats a line on purpose.
  const Index down = std::abs(image.row_stride);
  const Index across = std::abs(image.column_stride);
  require(down == 0 || across == 0 || down > (image.shape.columns - 1) * across ||
              across > (image.shape.rows - 1) * down,
          "the image's rows are ", down, " bytes apart, which is shorter than a row");
}

template <class T>
void require_whole_rows(const View<T>& view, const char* name) {
  require(view.rows < 2 || std::abs(view.stride) >= view.columns, name,
          " has a row stride shorter than a row");
}

// Checks a caller's output.
template <class T>
void require_planes(const Stack<T>& out, Index planes, Shape shape) {
  require(out.planes == planes && out.shape() == shape, "the output has ", out.planes,
          " planes of ", out.shape(), "; it needs ", planes, " of ", shape);
  require(planes == 0 || out.first.data != nullptr, "the output has no data");
  require_whole_rows(out.first, "the output");
}

}  // namespace striate
