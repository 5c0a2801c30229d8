// The inner loops of colour rarity.
#pragma once

#include <cstdint>

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::target {

// Cells along each axis of the palette. They grow away from the mean, so that they hold any colour.
inline constexpr Index kPaletteCells = 65;

// A run of pixels in three channels.
struct Colours {
  const float* axes[3];
  Index count;
};

// Sums about some origin, with weights of 0 or 1. Only the lower triangle of `products` is used.
struct ColourMoments {
  double weight;
  double sums[3];
  double products[3][3];
};

// From colours to kernel widths.
struct Whitening {
  float mean[3];
  float factor[3][3];  // Cholesky's, with its diagonal inverted
};

template <Simd>
struct RarityKernels {
  static void add_moments(const Colours& colours, const float* weights, const float* origin,
                          ColourMoments& moments);
  // Writes three planes, `colours.count` apart, and each colour's cell of the palette.
  static void whiten(const Colours& colours, const Whitening& whitening, float* white,
                     std::int32_t* cells);
  // The weighted sum of 1 / (1 + squared distance)^2 from `place` to the points, whose count is a
  // multiple of kMaxLanes.
  static float density(const Colours& points, const float* weights, const float* place);
};

}  // namespace striate::target
