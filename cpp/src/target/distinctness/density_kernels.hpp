// The inner loops of density.hpp. Points have kColourAxes or kPatchAxes rows of whole vectors, and
// matrices are stored by columns.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::target {

inline constexpr int kColourAxes = 3;
inline constexpr int kPatchAxes = 7;

template <Simd>
struct DensityKernels {
  static void moments(View<const float> points, const float* weights, float* mean,
                      float* covariance);
  // out = lower * (points - mean), for a lower triangular matrix.
  static void transform(View<const float> points, const float* mean, const float* lower,
                        View<float> out);
  static void densities(View<const float> points, const float* weights, View<const float> places,
                        Index count, float* out);
};

}  // namespace striate::target
