// The inverse transform of one pass, in two steps. The column step filters a slab and inverts it
// along y; only slabs inside the filter's band take it. The row step inverts a strip of `lanes`
// rows along x, and makes its tiles. Between them, a strip is one element for each slot of x.
#pragma once

#include "engine/plan.hpp"

namespace striate {

struct SynthesisJob {
  const BankPlan::Tables* plan;
  const Pass* pass;
  const float* slabs;
  const Filter* filters;  // the gain is the sum of these, each times its weight
  const float* weights;
  int count;
  bool energy;
  bool by_column;
  bool response;
  float scale;  // multiplies the outputs
  float* strips;
  Index strip_size;  // in floats
  bool distant;      // the strips outgrow the L2 cache
};

struct SynthesisScratch {
  float* gains;  // two vectors for each slot of y
  float* in;     // an element for each slot of y
  float* out;    // an element for each point of a grid, and kTaps more
  float* energy;
  float* even;
  float* odd;
  Index stride;  // of those three tiles
};

template <Simd>
struct SynthesisKernels {
  static void invert_slab(const SynthesisJob& job, const SynthesisScratch& scratch, Index slab,
                          bool negative);
  static void invert_strip(const SynthesisJob& job, const SynthesisScratch& scratch, Index strip);
  // After invert_strip: the tiles of the pass's filter, or of its mirror.
  static void make_tiles(const SynthesisJob& job, const SynthesisScratch& scratch, bool mirror);
};

}  // namespace striate
