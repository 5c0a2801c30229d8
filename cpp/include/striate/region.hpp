/// \file
/// Parts of an image: masks and rectangles.
#pragma once

#include <cstdint>

#include "striate/api.hpp"
#include "striate/view.hpp"

namespace striate {

/// Has its image's shape; non-zero selects a pixel. One with no data counts as not given.
using Mask = View<const std::uint8_t>;

/// The rectangle of `shape` whose first pixel is at row `top`, column `left`.
struct Region {
  Index top = 0;
  Index left = 0;
  Shape shape;
};

/// The smallest region that holds every selected pixel; of size 0 if there is none.
STRIATE_API Region bounding_region(Mask mask);

}  // namespace striate
