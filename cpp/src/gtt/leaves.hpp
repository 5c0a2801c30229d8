// The inner loops of dead leaves.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/leaves.hpp"

namespace striate {

inline constexpr Index kNoiseRun = 256;

template <Simd>
struct LeafKernels {
  // Draws a leaf on rows [top, bottom), which it must cross.
  static void draw(const Leaf& leaf, Index top, Index bottom, View<float> scene);
  // Takes 64 random bits for each of up to kNoiseRun values.
  static void add_noise(const std::uint64_t* bits, float deviation, Index count, float* values);
};

}  // namespace striate
