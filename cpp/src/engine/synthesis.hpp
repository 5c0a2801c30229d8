// Steps 5 to 8 of plan.hpp: the inverse transform of one pass.
#pragma once

#include "engine/plan.hpp"

namespace striate {

struct SynthesisJob {
  const BankPlan::Tables* plan;
  const Pass* pass;
  const float* slabs;
  // The gain is the sum of `count` filters from `first_filter` on, each times its weight.
  int first_filter;
  int count;
  const float* weights;
  bool energy;  // these three are the sink's Request
  bool by_column;
  bool response;
  float scale;  // multiplies the outputs
  float* strips;
  Index strip_size;  // in floats
  bool prefetch;     // worth it once the strips outgrow the L2 cache
};

struct SynthesisScratch {
  float* gains;  // two vectors for each bin of y
  float* in;     // an element for each bin of y
  float* out;    // an element for each point of a grid, and kTaps more
  float* energy;
  float* even;
  float* odd;
  Index stride;  // of those three tiles
};

template <Simd>
struct SynthesisKernels {
  // Steps 5 and 6, for the slab's positive or negative kx.
  static void invert_slab(const SynthesisJob& job, const SynthesisScratch& scratch, Index slab,
                          bool negative);
  // Step 7.
  static void invert_strip(const SynthesisJob& job, const SynthesisScratch& scratch, Index strip);
  // Step 8: the tiles of the pass's filter, or of its mirror.
  static void make_tiles(const SynthesisJob& job, const SynthesisScratch& scratch, bool mirror);
};

}  // namespace striate
