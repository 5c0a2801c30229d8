// The patch of least total variation, by Chambolle and Pock's primal-dual method, with one patch in
// each SIMD lane.
#pragma once

#include "gtt/icons/basis.hpp"
#include "runtime/dispatch.hpp"

namespace striate {

// Simplifies up to simd_lanes() contiguous icons. Rounding moves a jet by up to 1e-4 of its size.
void least_variation(const IconBasis& basis, float* icons, Index count, const Execution& execution);

// All but `basis` hold one vector for each item.
struct VariationState {
  Index side;
  int order;
  float step;          // of the patch; the flow's is the longest that is stable with it
  const float* basis;  // for each x, kIconFilters orthonormal weights, or zeros past the order
  float* measured;     // the divergence's products with the basis, by x and then by y
  float* ahead;        // two rows of the patch, extrapolated along its last move
  float* patch;
  float* flow_x;  // the dual variable: a vector of length at most 1 at each pixel
  float* flow_y;  // with a row of zeros above it
};

template <Simd>
struct VariationKernels {
  // Over-relaxed steps, for patches scaled so that their total variation is about `side`.
  static void iterate(const VariationState& state, Index steps);
};

}  // namespace striate
