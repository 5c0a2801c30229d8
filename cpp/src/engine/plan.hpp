// The filter engine, and its plan: all that depends on the image's size but not on its pixels.
//
// The engine transforms as many lines at once as a SIMD vector has lanes. Its words are these:
//
//   element  One complex number from each lane: a vector of real parts, then of imaginary parts.
//   slab     A block of the spectrum's columns, one in each lane, with an element for each ky.
//   strip    A block of rows, one in each lane, with an element for each kx in the filter's band.
//   bin      The place of one frequency of a band, in a strip or in a filtered slab.
//   tile     A strip's finished rows of output, side by side in memory as a sink wants them.
//   pass     One inverse transform. It gives one filter's output, or two partners'.
//
//     image          slabs        those in the band        strips            tiles
//   +--------+     +-+-+-+-+           +-+-+             +------+        +----------+
//   |        | 2-4 | | | | |    5      | | |      6      +------+  7, 8  +----------+  9
//   |        | --> | | | | |  ----->   | | |    ----->   +------+  --->  +----------+ --> sink
//   +--------+     +-+-+-+-+           +-+-+             +------+        +----------+
//     y by x       ky by kx           ky by kx           y by kx            y by x
//
// Once for each size of image (plan.cpp, kernel_passes.cpp):
//   1. Make the passes, each with the FFT sizes that its filter's band needs.
// Once for each image (spectrum.cpp, analysis.simd.cpp):
//   2. Remove the mean, and scale the rest to about 1.
//   3. Transform blocks of rows along x, and transpose them into slabs.
//   4. Transform each slab along y.
// For each pass (passes.cpp, columns.simd.cpp, rows.simd.cpp):
//   5. Multiply each slab inside the band by the filter's gains. The other slabs cost nothing.
//   6. Invert it along y, and transpose it into strips.
//   7. Invert each strip along x.
//   8. Transpose the strip into tiles, taking magnitudes if they are wanted.
//   9. Hand the tiles to the sink while they are in cache.
//
// In steps 6 and 7, a narrow band is inverted on a small grid and interpolated: see axis.hpp.
// For y, that interpolation is deferred to step 8 where it can be. Step 7 then has only the grid's
// few rows to invert, and each output row is a weighted sum of six of them, with no transposition.
#pragma once

#include "engine/analysis.hpp"
#include "engine/axis.hpp"
#include "runtime/scratch.hpp"
#include "striate/bank.hpp"

namespace striate {

// A slab of the spectrum, read for positive or for negative kx.
struct SlabPlace {
  Index slab;
  Index column;  // its first |kx|
  bool negative;
};

// A pass can give a second filter's output, its partner's, in one of two ways.
// - Under Boundary::reflect the period's second half is the image mirrored in x. Read backwards,
//   the output there is that of the filter's mirror partner.
// - Two real kernels go in as the real and the imaginary part of one.
struct Pass {
  Pass(Axis down, Axis across, int first);

  // The index counts the slabs with positive kx, and then those with negative kx.
  [[nodiscard]] SlabPlace slab(Index index) const;
  [[nodiscard]] Index gains_size() const;  // in floats, for one slab

  Axis y;
  Axis x;
  int filter;
  int partner = -1;
  Index slabs;
  Index positive_slabs;
  double mean_gain[2] = {};  // (re, im) at zero frequency
  Buffer<float> stored;      // each slab's gains; if empty, they are computed in each call

  // For kernels, `stored` has their rows, transformed along x. Step 5 transforms those along y.
  Index kernel_rows = 0;
  Index kernel_columns = 0;  // set only if they are applied directly; `stored` then has their taps
  std::vector<std::int32_t> kernel_gather;
  bool real = false;
  float norms[2] = {1, 1};  // multiply the two outputs
};

struct BankPlan::Tables {
#if defined(STRIATE_SHARED) && !defined(_WIN32)
  [[gnu::visibility("hidden")]]  // a nested class would be exported with BankPlan
#endif
  Tables(std::shared_ptr<const FilterSet> set, bool on_grids, const Execution& execution);

  std::shared_ptr<const FilterSet> filters;
  Shape shape;
  bool padded;        // the filters are kernels
  bool direct;        // and so small that nothing is transformed
  Shape transformed;  // the image's size with any padding
  std::vector<Passband> passbands;
  bool sampled;
  std::map<Index, Side> sampled_sides;  // by length
  Side rows;
  Side columns;
  Forward forward_y;
  Forward forward_x;
  std::vector<Pass> passes;
  Pass whole;  // wide enough for any sum of filters

  Index slabs;
  Index slab_size;  // in floats
};

}  // namespace striate
