// The inner loops of resample.hpp and reductions.hpp.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// Along one axis, new pixel i is the sum over k of weights[i * taps + k] * old pixel first[i] + k.
struct Footprints {
  const Index* first;
  const float* weights;
  Index taps;
  Index count;
};

template <Simd>
struct RowKernels {
  // sums += weight * values.
  static void add_scaled(const float* values, float weight, Index count, float* sums);
  // Resamples kMaxLanes rows at once. Both views' rows are padded to a multiple of kMaxLanes, and
  // `scratch` has the size of `from`.
  static void resample_rows(const Footprints& across, View<const float> from, float* scratch,
                            View<float> to);
  static float dot(const float* a, const float* b, Index count);
  static float sum(const float* values, Index count);
  // The largest value, or 0 if that is more.
  static float largest(const float* values, Index count);
  // values = log(values + offset).
  static void logarithm(float* values, float offset, Index count);
};

}  // namespace striate
