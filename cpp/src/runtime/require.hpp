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

inline void require_image_shape(Shape shape) {
  require(shape.rows > 0 && shape.columns > 0, "the image is empty: its size is ", shape);
  require(shape.rows <= kMaxSide && shape.columns <= kMaxSide && shape.size() <= kMaxPixels,
          "the image is ", shape, "; the limits are ", kMaxPixels, " pixels and ", kMaxSide,
          " on a side");
}

}  // namespace striate
