// The inner loops of VP_T.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::rgff {

template <Simd>
struct VpKernels {
  static void magnitude(const float* even, const float* odd, Index count, float* to);
  // Adds tanh(gain * part) to each part's sums, and the magnitude of the two to `totals`.
  static void saturate(const float* even, const float* odd, float gain, Index count,
                       float* even_sums, float* odd_sums, float* totals);
  // With u = gain * energy + offset, writes four rows of `count` values: gain * hypot(even, odd),
  // u, u^2 and u ln u.
  static void moments(const float* even, const float* odd, const float* energy, float gain,
                      float offset, Index count, float* rows);
};

}  // namespace striate::rgff
