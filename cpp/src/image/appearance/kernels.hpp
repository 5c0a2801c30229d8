// The inner loops of striate/appearance.hpp.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// Weighted sums of the powers 0, 1 and 2 of some values.
struct PowerSums {
  double weight = 0;
  double first = 0;
  double second = 0;
};

template <Simd>
struct AppearanceKernels {
  // L* of the luminance shares[0] * red + shares[1] * green + shares[2] * blue. `out` may be `red`.
  static void lightness(const float* red, const float* green, const float* blue,
                        const float* shares, Index count, float* out);
  // Replaces the three rows with L*, a* and b*.
  static void lab(float* red, float* green, float* blue, Index count);
  // Adds those of a - b to `sums`.
  static void add_differences(const float* a, const float* b, const float* weights, Index count,
                              PowerSums& sums);
};

}  // namespace striate
