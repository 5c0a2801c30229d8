// The hole that is being filled, with the border that its clone must match.
#pragma once

#include <cstdint>

#include "image/plane.hpp"
#include "image/rectangles.hpp"

namespace striate::target {

enum class State : std::uint8_t {
  hole,      // still to be filled
  unusable,  // ignored, or tinted by the target
  settled,   // background, or filled already; clones are matched to these pixels
};

struct Canvas {
  int channels = 1;
  Plane<State> states;
  Plane<float> values;  // channels interleaved

  float* operator()(Index y, Index x) { return &values(y, x * channels); }
  const float* operator()(Index y, Index x) const { return &values(y, x * channels); }
};

inline Index border_width(Shape piece) { return 4 + ceil_div(longer(piece), 16); }

inline Region with_border(const Region& piece, Shape limit) {
  return grown(piece, static_cast<double>(border_width(piece.shape)), limit);
}

}  // namespace striate::target
