// From rows of a second-order jet, as a JetSink gets them, to labels.
#pragma once

#include <cstdint>

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// flatness * s00 = gain * (the jet's first term) + offset, since that term lacks the mean.
struct FlatScore {
  float gain = 0;
  float offset = 0;
};

// A phase t, as sin t |sin t| and cos^2 t, so that comparing with it needs no root or arctangent.
struct PhaseLimit {
  float signed_sine_squared = 0;
  float cosine_squared = 0;
};

template <Simd>
struct StructureKernels {
  static void bif(const float* const* terms, Index count, FlatScore flat, bool oriented,
                  std::uint8_t* labels);
  static void gtt(const float* const* terms, Index count, FlatScore flat, PhaseLimit light,
                  PhaseLimit dark, std::uint8_t* labels);
};

}  // namespace striate
