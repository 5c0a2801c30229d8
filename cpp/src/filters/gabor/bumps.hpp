// A Gabor filter in the frequency plane: a Gaussian bump about its wave vector.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/filter_set.hpp"

namespace striate {

// The gain at (fy, fx), in cycles per pixel, is exp(-(along . d)^2 - (across . d)^2), where d is
// the offset from the centre.
struct GaussianBump {
  double centre[2];  // (y, x), like the two below
  double along[2];
  double across[2];
};

template <Simd>
struct BumpKernels {
  static void add_gains(const GaussianBump& bump, Shape period, float weight, FrequencyBlock block,
                        View<float> sums);
};

}  // namespace striate
