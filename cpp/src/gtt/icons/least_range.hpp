// The patch of least range is the patch within [-1, 1] whose jet reaches farthest along the wanted
// one, scaled back. That is a linear programme with at most 14 equalities, solved by a primal-dual
// interior-point method with one patch in each SIMD lane.
#pragma once

#include <span>

#include "gtt/icons/basis.hpp"
#include "runtime/dispatch.hpp"

namespace striate {

// Patches that are solved together.
inline Index range_lanes() { return simd_lanes() / 2; }

// Writes contiguous icons that have these jets' derivatives, to within rounding, at any level.
void least_range(const IconBasis& basis, std::span<const IconJet> jets, float* icons,
                 const Execution& execution);

// Maximise t, where the patch u has derivatives t * direction and |u| <= 1. All but `filters` hold
// one vector for each item.
struct RangeState {
  static constexpr int kPairs = kIconFilters * (kIconFilters + 1) / 2;
  static constexpr int kPlanes = 7;

  Index side;
  int order;
  const double* filters;  // for each x, kIconFilters weights and then the products of their pairs
  double* direction;      // by jet_index
  double* planes;         // u, the multipliers of its two bounds, and scratch
  double* reach;          // t
  double* gap;            // every iterate is feasible, so this bounds the error in t
  double* centring;
};

template <Simd>
struct RangeKernels {
  static void start(const RangeState& state);
  // Returns false once every lane has converged. Those that have stay as they are.
  static bool step(const RangeState& state);
};

}  // namespace striate
