// A log-Gabor filter in the frequency plane.
#pragma once

#include "runtime/dispatch.hpp"
#include "runtime/scratch.hpp"
#include "striate/log_gabor.hpp"

namespace striate {

struct LogGabor {
  float log_frequency;
  float radial;   // the gain is exp(-(radial * log ratio)^2) ...
  float angular;  // ... times exp(-(angular * angle)^2), or cos^2(angular * angle)
  Spread spread;
  bool has_cutoff;
  float log_cutoff;
  float cutoff_power;
  float direction[2][2];  // its angle, as seen from quadrant [ky < 0][kx < 0] folded onto the first
  Passband passband;
  Passband core;
};

// Log radius and angle over the first quadrant, up to the Nyquist frequency. Gains follow from
// these in a dozen operations.
struct PolarGrid {
  PolarGrid(Shape periods, const Execution& execution);

  // For the block of lanes that starts at |kx| = `column`: one element for each |ky|.
  [[nodiscard]] float* block(Index column) const { return values.data() + 2 * column * rows; }

  Shape period;
  Index rows;
  Buffer<float> values;
};

template <Simd>
struct GainKernels {
  static void fill_block(const PolarGrid& grid, Index column);
  // Adds weight * gain to `count` vectors of `sums`, from as many elements of `block`.
  static void add_gains(const LogGabor& filter, float weight, bool negative_y, bool negative_x,
                        const float* block, Index count, float* sums);
};

}  // namespace striate
