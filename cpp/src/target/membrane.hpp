// Smooth interpolation across a hole.
#pragma once

#include "target/layout.hpp"

namespace striate::target {

// Gives each pixel whose weight is 0 a smooth blend of those whose weight is 1, the nearest
// counting most, by pulling means up a pyramid and pushing them back down. With none, all are 0.
void stretch_membrane(Grid<float>& values, const Grid<float>& weights);

}  // namespace striate::target
