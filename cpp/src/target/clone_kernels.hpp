// The inner loops of the search for a place to clone.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::target {

// A pixel is read as four floats, of which the first one or three are its channels.
inline constexpr Index kQuad = 4;

// Samples of a piece of the hole and of its border. Offsets are in floats, among the sources.
struct Probe {
  int channels;
  float level[kQuad];  // the border's mean, about which sums lose little to rounding
  const Index* border;
  const float* border_values;  // a quad for each, less `level`
  Index border_count;
  const Index* inside;
  Index inside_count;
};

// A place to clone from.
struct Choice {
  const float* origin;  // of the probe's offsets
  float cost;
};

template <Simd>
struct CloneKernels {
  // Sets how badly each choice would fit, from every `step`th sample. NaN pixels are no sources.
  static void misfit(const Probe& probe, Index step, Choice* choices, Index count);
  // Widens each channel's range to hold `count` interleaved values, passing over NaN.
  static void widen(const float* values, Index count, int channels, float* low, float* high);
};

}  // namespace striate::target
