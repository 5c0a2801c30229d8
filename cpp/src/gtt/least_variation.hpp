// The inner loop of the total-variation solver.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/jet.hpp"

namespace striate {

// Planes of `side` rows, `stride` floats apart, padded with zeros and with a row of zeros above.
struct VariationState {
  static constexpr int kFilters = kMaxJetOrder + 1;

  Index side = 0;
  Index stride = 0;  // whole vectors, and more than `side`
  int order = 0;
  float step = 0;                // of the patch; the flow's is the longest that is stable with it
  const float* basis = nullptr;  // kFilters orthonormal rows, or zeros past the order
  float* sums = nullptr;         // kFilters rows of scratch
  float* patch = nullptr;
  float* ahead = nullptr;   // the descent direction, then the patch extrapolated along it
  float* flow_x = nullptr;  // the dual variable: a vector of length at most 1 at each pixel
  float* flow_y = nullptr;
};

template <Simd>
struct VariationKernels {
  // Over-relaxed steps of Chambolle and Pock's primal-dual method, for a patch scaled so that
  // its total variation is about `side`.
  static void iterate(const VariationState& state, Index steps);
};

}  // namespace striate
