// From a block of a jet's terms to its features, and from those to pixels with their channels last.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// A block's terms, and its features, are planes in one array each. A plane's rows follow one
// another, each padded to whole vectors. The extra cache line keeps planes from competing.
inline constexpr Shape kFeatureBlock{4, 128};
inline constexpr Index kFeatureStride = kFeatureBlock.size() + 16;

// The planes of a jet: the 2-D jet of L, and in a volume then those of Lz and Lzz.
namespace jet_plane {
enum : std::uint8_t { kL, kX, kY, kXX, kXY, kYY, kZ, kXZ, kYZ, kZZ, kCount };
}

// The planes of a structure tensor. An image has the first three.
namespace tensor_plane {
enum : std::uint8_t { kXX, kXY, kYY, kXZ, kYZ, kZZ, kCount };
}

// Terms come times sigma^n and times this factor. With the image's deviations near 2^24, their
// fourth powers fit float32 for structure down to about 1e-16 of those.
inline constexpr float kHeadroom = 1 << 24;

// What to make of the terms at one scale.
struct FeatureRecipe {
  static constexpr Index kUnwanted = -1;

  bool volume = false;

  // The first plane of each feature.
  Index intensity = kUnwanted;
  Index gradient = kUnwanted;
  Index laplacian = kUnwanted;
  Index hessian = kUnwanted;
  Index tensor = kUnwanted;
  Index sato = kUnwanted;
  Index frangi = kUnwanted;
  Index hessian_norm = kUnwanted;  // squared, and in the terms' own units

  float level = 0;
  float gains[3] = {};  // from a term of each order, without its headroom, to the image's units
  float tensor_gain = 0;
  bool black_ridges = true;
  float frangi_rate = 0;  // 1 / (2 gamma^2), in the terms' own units
};

template <Simd>
struct PixelFeatureKernels {
  // Every feature but the structure tensor's. Here and below, planes are read in whole vectors.
  static void from_jet(const FeatureRecipe& recipe, const float* terms, Index count, float* planes);

  // `terms` are the averaged products.
  static void from_tensor(const FeatureRecipe& recipe, const float* terms, Index count,
                          float* planes);

  // The products of one row's gradient, of which exactly `count` go to each plane at `out`.
  static void products(bool volume, const float* terms, Index count, float* out, Index stride);

  // Of values that are at least 0.
  static float largest(const float* values, Index count);

  // out[i * step + c] = plane c's value i, for `count` pixels and some `channels`.
  static void interleave(const float* planes, Index channels, Index count, float* out, Index step);
};

}  // namespace striate
