// Smooth interpolation across a hole.
#pragma once

#include <array>

#include "image/plane.hpp"

namespace striate::target {

// Up to three channels, then the weight with which they are known. Compilers make it one vector.
using Gap = std::array<float, 4>;
inline constexpr int kKnown = 3;

// Gives each pixel whose weight is 0 a smooth blend of those whose weight is 1, the nearest
// counting most, by pulling means up a pyramid and pushing them back down. Unknown pixels must
// start as 0, and stay so if none is known.
void stretch_membrane(Plane<Gap>& gaps);

}  // namespace striate::target
