/// \file
/// The loops behind the standard measures of camouflage research: CIELAB and granularity.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// How an image's stored values become linear light in which 1 is white.
struct Exposure {
  bool srgb = true;  ///< Else the values are proportional to light.
  /// Multiply linear red, green and blue. A grey image takes the first.
  std::array<float, 3> gains = {1, 1, 1};
};

/// Writes the image's linear light at the shape of `light`, which has one plane, or three for
/// colour. Each new pixel is the mean over its own area.
///
/// If `lightness` is given, it gets the mean of L* over the same areas. In a grainy image that is
/// less than the L* of the mean light.
STRIATE_API void resample_light(const Image& image, const Exposure& exposure, Stack<float> light,
                                View<float> lightness = {}, const Execution& execution = {});

/// Turns linear red, green and blue with sRGB's primaries into CIE L*, a* and b*, in place, or one
/// plane of luminance into L*. The white is (1, 1, 1).
STRIATE_API void light_to_lab(Stack<float> light, const Execution& execution = {});

/// The granularity spectrum of a region: its pattern's standard deviation in each band.
///
/// The pattern is `values` less their mean within `region`, and 0 outside it, mirrored at the
/// border. Band k is the difference of two Gaussian blurs, whose variances are 2^k and 2^(k + 1)
/// times `sigma` squared. That is ImageJ's band-pass filter with both of its sizes at
/// pi / sqrt(2) times the narrower Gaussian's sigma. Coarse bands are sampled more sparsely, which
/// moves them by under 2% of the strongest band.
struct Granularity {
  double sigma = 0.9;  ///< From 0.8 to 2 pixels.
  /// The variance of a blur that `values` have had already, as from averaging; at most 0.1.
  double blurred = 0;
  /// Where the deviations are measured, if not in the whole region.
  View<const std::uint8_t> counted = {};
};

/// Writes as many bands as `energies` has room for. Throws if the region is empty.
STRIATE_API void granularity(View<const float> values, View<const std::uint8_t> region,
                             std::span<double> energies, const Granularity& options = {},
                             const Execution& execution = {});

}  // namespace striate
