// Steps 5 to 8 of plan.hpp: the inverse transform of one pass.
#pragma once

#include "engine/plan.hpp"

namespace striate {

// What a pass computes, and where its strips lie.
struct SynthesisJob {
  const BankPlan::Tables* plan;
  const Pass* pass;
  const float* slabs;
  const float* weights;  // if set, the gain is the sum of all filters, each times its weight
  double mean;           // of the image, in the slabs' units
  bool energy;           // these three are the sink's Request
  bool by_column;
  bool response;
  float scale;  // multiplies the outputs
  float* strips;
  Index strip_size;  // in floats
  bool prefetch;     // worth it once the strips outgrow the L2 cache
};

// Rows of outputs, `stride` floats apart.
struct TileRows {
  float* energy;
  float* even;
  float* odd;
  Index stride;
};

// One worker's memory for a pass.
struct SynthesisScratch {
  SynthesisScratch(const Pass& pass, Buffer<float>& memory);

  float* gains;   // an element for each bin of y; or magnitudes, a vector for each sample of x
  float* bins;    // an element for each bin of y
  float* points;  // an element for each point of a grid, and for its copies
  TileRows tile;
  // If y is deferred, the latest strips of each output, as rows. Strip i is at i % kRingStrips.
  static constexpr Index kRingStrips = 4;
  TileRows rings[2];
};

// One lane of a strip of 1-D signals: which row of the slabs, its gain for each bin of x, and the
// response to its mean.
struct ProfileLine {
  Index signal;
  const float* gains;
  float mean;
};

template <Simd>
struct SlabKernels {
  // The gains that step 5 applies to one of the pass's slabs: Pass::gains_size() floats.
  static void write_gains(const SynthesisJob& job, Index index, float* gains);
  // The same for a pass of kernels, as far as it can be done beforehand: their transform along x.
  static void transform_kernel(const Pass& pass, View<const float> kernel, Index index,
                               float* rows);
  // Steps 5 and 6.
  static void invert_slab(const SynthesisJob& job, const SynthesisScratch& scratch, Index index);
  // Step 5 for signals, straight into the first strip.
  static void filter_profiles(const SynthesisJob& job, const ProfileLine* lines, Index count);
};

// `output` is 0 for the pass's filter, and 1 for its partner.
template <Simd>
struct StripKernels {
  // Once all slabs are in.
  static void close_strips(const SynthesisJob& job);
  // Step 7.
  static void invert_strip(const SynthesisJob& job, const SynthesisScratch& scratch, Index strip);
  // Step 8, straight from the strip.
  static void make_tile(const SynthesisJob& job, const SynthesisScratch& scratch, int output);
  // Step 8 if y is deferred: strips go into the ring, and tiles are interpolated from it.
  static void fill_ring(const SynthesisJob& job, const SynthesisScratch& scratch, int output,
                        Index strip);
  static void interpolate_tile(const SynthesisJob& job, const SynthesisScratch& scratch, int output,
                               Index top);
  // Step 8 after convolve_rows.
  static void finish_tile(const SynthesisJob& job, const SynthesisScratch& scratch, int output,
                          Index top);
};

}  // namespace striate
