// RGFF's SIMD loops.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::rgff {

struct RowSummary {
  float largest;
  float squares;
};

// One feature of two filters, at the same points.
struct FeaturePair {
  const float* first;
  const float* second;
  bool phase;  // differences fold into [0, pi / 2] (equation 8)
  float weight;
};

template <Simd>
struct Kernels {
  static RowSummary copy(const float* from, Index count, float* to);
  static void add(const float* from, Index count, float* to);
  // to = values / (offset + totals), or 0 where both vanish.
  static void share(const float* values, const float* totals, float offset, Index count, float* to);
  static void arctangent(float* values, Index count);

  static float largest_difference(FeaturePair pair, Index count);
  // The sum over points of (sum over pairs of weight * difference) ^ exponent.
  static double pool(const FeaturePair* pairs, int pair_count, Index count, double exponent);
};

}  // namespace striate::rgff
