// Weighted sums of rows.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

template <Simd>
struct BlendKernels {
  // out[i] = Σ taps[k] rows[k][i].
  static void blend(const float* const* rows, const float* taps, Index count, Index length,
                    float* out);
};

}  // namespace striate
