// The loops over the samples of profiles.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/profiles.hpp"

namespace striate {

using Light = View<const float>;

// A line in a plane, and the profile along it.
struct Line {
  float x;
  float y;
  float dx;
  float dy;
  float jet[3];
  Index row;  // In the outputs, or −1 if the profile is dropped.
};

template <Simd>
struct ProfileKernels {
  // Sets each line's jet. `filters` is 3 × kProfileLength.
  static void measure(const Light& plane, const float* filters, Line* lines, Index count);

  // Writes `dims` coordinates to the row of each line that has one. `projection` is square.
  static void project(const Light& plane, const float* projection, const Line* lines, Index count,
                      Index dims, float* out, Index out_stride);
};

}  // namespace striate
