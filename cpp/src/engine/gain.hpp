// A log-Gabor filter in the frequency plane: its gain, and the box outside which it has none.
#pragma once

#include <vector>

#include "runtime/dispatch.hpp"
#include "runtime/scratch.hpp"
#include "striate/log_gabor.hpp"

namespace striate {

// Signed frequencies from `low` to `high`, in cycles per period. It always includes 0.
struct Band {
  Index low = 0;
  Index high = 0;
};

struct Filter {
  float log_frequency;
  float radial;   // the gain is exp(-(radial * log ratio)^2) ...
  float angular;  // ... times exp(-(angular * angle)^2), or cos^2(angular * angle)
  Spread spread;
  bool has_cutoff;
  float log_cutoff;
  float direction[2][2];  // its angle, mirrored as [ky < 0][kx < 0] is into the first quadrant
  Band y;
  Band x;
};

// The bank's filters, on a grid whose two periods are `period`.
std::vector<Filter> make_filters(const LogGaborBank& bank, Shape period);

// Log radius and angle over the first quadrant, up to the Nyquist frequency. Gains follow from
// these in a dozen operations, which is cheaper than fetching them from memory.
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
  // A block for `count` vectors of frequencies along x, with angles from -pi to pi.
  static void fill_row(const float* across, float down, Index count, float* block);
  static void multiply(const float* a, const float* b, Index count, float* out);
  // Adds weight * gain to one vector of `sums` for each |ky| in [0, count), in one quadrant.
  static void add_gains(const Filter& filter, float weight, bool negative_y, bool negative_x,
                        const float* block, Index count, float* sums);
};

}  // namespace striate
