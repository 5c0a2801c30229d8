// The inner loop of patch sampling.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// A patch's frame, from a corner pixel that lies above and left of all its samples.
struct PatchFrame {
  const float* corner;
  std::int32_t stride;
  float level;  // subtracted from every sample
  float x, y, ux, uy, vx, vy;
};

template <Simd>
struct PatchKernels {
  static void read(const PatchFrame& frame, const float* u, const float* v, Index count,
                   float* out);
};

}  // namespace striate
