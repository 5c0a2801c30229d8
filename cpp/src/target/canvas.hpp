// The hole that is being filled, with the border that its clone must match.
#pragma once

#include "target/layout.hpp"

namespace striate::target {

// Only `settled` pixels are matched.
enum class State : std::uint8_t { hole, unusable, settled };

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
