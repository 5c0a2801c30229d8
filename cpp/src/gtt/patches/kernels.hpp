// The loops over the samples of patches.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/patches.hpp"

namespace striate {

// A patch, placed from a corner pixel that lies above and left of all its samples.
struct PlacedPatch {
  const float* corner;
  std::int32_t stride;
  float base;  // subtracted from every sample, so that a flat patch is exactly zero
  float x, y, ux, uy, vx, vy;
  float jet[kPatchJetTerms];  // of the samples less `base`
  float strength;
  Index row;  // in the outputs, or −1 if the patch is dropped
};

// A basis, with its rows padded to kMaxPatchSamples by zeros.
struct PaddedBasis {
  const float* offsets;
  const float* filters;
  const float* projection;
};

// A pixel is flat if its strength is at most gain × level + offset. Otherwise `table` has its
// label.
struct ShapeRule {
  const std::uint8_t* table;
  float gain;
  float offset;
};

template <Simd>
struct PatchKernels {
  static void measure(const PaddedBasis& basis, PlacedPatch& patch);
  // Writes the coordinates of each patch that has a row.
  static void project(const PaddedBasis& basis, const PlacedPatch* patches, Index count,
                      View<float> out);
  // Labels `count` pixels, from rows of L, Lx, Ly, Lxx, Lxy and Lyy.
  static void label(const ShapeRule& rule, const float* const* terms, Index count,
                    std::uint8_t* labels);
};

}  // namespace striate
