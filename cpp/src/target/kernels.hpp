// The inner loops of the target measures.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/target.hpp"

namespace striate::target {

// The rows that add_shares sums: target, surround, ignored, and all but ignored.
inline constexpr Index kShares = 4;

// Weighted points in three dimensions. `count` is a multiple of kMaxLanes.
struct PointSet {
  const float* axes[3];
  const float* weights;
  Index count;
};

template <Simd>
struct Kernels {
  static void add_shares(const Role* roles, float weight, Index count, float* sums);
  // sums += weight * values, except where the role is `ignored`.
  static void add_seen(const float* values, const Role* roles, float weight, Index count,
                       float* sums);
  // values = log(values + offset).
  static void logarithm(float* values, float offset, Index count);
  // The weighted sum of 1 / (1 + squared distance)^2 from `place` to the points.
  static float density(const PointSet& points, const float* place);
  // `count` is a multiple of kMaxLanes.
  static float dot(const float* a, const float* b, Index count);
};

}  // namespace striate::target
