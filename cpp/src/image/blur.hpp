// A Gaussian blur that computes only the pixels that are kept.
#pragma once

#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

// Mirrors at the border, and keeps the middle pixel of every `kStep`, or the first of two.
// `kStep` is from 1 to 3.
template <Index kStep>
void blur(View<const float> in, double sigma, View<float> out, const Execution& execution);

}  // namespace striate
