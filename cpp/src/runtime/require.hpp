// Argument checks. A message is built only when its check fails.
#pragma once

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
}

// Checks a caller's output.
template <class T>
void require_planes(const Stack<T>& out, Index planes, Shape shape) {
  require(out.planes == planes && out.shape() == shape, "the output has ", out.planes,
          " planes of ", out.shape(), "; it needs ", planes, " of ", shape);
  require(planes == 0 || out.first.data != nullptr, "the output has no data");
}

}  // namespace striate
