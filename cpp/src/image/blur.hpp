// Blurs of whole planes, mirrored at the border. A constant region stays exactly constant.
#pragma once

#include <span>

#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

// Convolves both axes with an odd number of symmetric `taps` that sum to 1. `out` keeps the middle
// pixel of every `kStep`, or the first of two, and must not overlap `in`. `kStep` is from 1 to 3.
template <Index kStep = 1>
void blur(View<const float> in, std::span<const float> taps, View<float> out,
          const Execution& execution);

// The same with a Gaussian, cut off at 3.5 sigma.
template <Index kStep = 1>
void blur(View<const float> in, double sigma, View<float> out, const Execution& execution);

}  // namespace striate
