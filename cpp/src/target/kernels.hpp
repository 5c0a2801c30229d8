// The inner loops of resampling, and of the operations on whole grids.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/target.hpp"

namespace striate::target {

// The rows that add_shares sums: target, surround, ignored, and all but ignored.
inline constexpr Index kShares = 4;

// New pixel i is the sum over k of weights[i * taps + k] * old pixel first[i] + k.
struct Footprints {
  const Index* first;
  const float* weights;
  Index taps;
  Index count;
};

template <Simd>
struct Kernels {
  static void add_shares(const Role* roles, float weight, Index count, float* sums);
  // sums += weight * values, except where the role is `ignored`.
  static void add_seen(const float* values, const Role* roles, float weight, Index count,
                       float* sums);
  // Resamples kMaxLanes rows at once. Both views' rows are padded to a multiple of that, and
  // `scratch` has the size of `from`.
  static void resample_rows(const Footprints& across, View<const float> from, float* scratch,
                            View<float> to);

  static bool any(const std::uint8_t* marks, Index count);
  // values = log(values + offset).
  static void logarithm(float* values, float offset, Index count);
  static float sum(const float* values, Index count);
  static float dot(const float* a, const float* b, Index count);
  // Or 0, if that is more.
  static float largest(const float* values, Index count);
  static void mark_above(const float* values, float least, Index count, std::uint8_t* marks);
  static void add_products(const float* a, const float* b, float sign, Index count, double* sums);
  // `padded` holds count + 2 * radius + kMaxLanes zeros, and keeps those at both ends.
  static void window_sums(const double* values, Index count, Index radius, float* padded,
                          float* sums);
};

}  // namespace striate::target
