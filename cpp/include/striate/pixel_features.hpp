/// \file
/// The features that pixel classifiers learn from, at many scales in one call.
///
/// Below, L is the image blurred by a Gaussian of standard deviation sigma, and its derivatives are
/// those of jet.hpp: per unit of the spacing, not scaled by sigma, and mirrored at the border.
#pragma once

#include <cstdint>
#include <span>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/jet.hpp"
#include "striate/view.hpp"

namespace striate {

/// Each makes one channel, but eigenvalues make one for each axis, the largest first.
enum class PixelFeature : std::uint8_t {
  intensity,  ///< L.
  gradient,   ///< The length of L's gradient.
  laplacian,  ///< The sum of L's second derivatives along the axes.
  hessian,    ///< The eigenvalues h1 >= h2 (>= h3) of L's second derivatives.
  /// The eigenvalues of the gradient's outer product with itself, once that is averaged under a
  /// Gaussian of `window` times sigma.
  structure_tensor,
  /// Ridge strength: sigma^2 h1 in an image and sigma^2 sqrt(h1 h2) in a volume, or 0 if any of
  /// those is negative. Sato et al., "Three-dimensional multi-scale line filter for segmentation
  /// and visualization of curvilinear structures in medical images", 1998.
  sato,
  /// Ridge strength from 0 to 1, with alpha = beta = 1/2. Frangi et al., "Multiscale vessel
  /// enhancement filtering", 1998, equations 13 and 15.
  frangi,
};

inline constexpr PixelFeature kDefaultPixelFeatures[] = {
    PixelFeature::intensity, PixelFeature::gradient, PixelFeature::hessian};

/// The spans must outlive the call.
struct PixelFeatureOptions {
  std::span<const PixelFeature> features = kDefaultPixelFeatures;  ///< Each at most once.
  Spacing spacing = {};
  double window = 0.5;       ///< From 0.1 to 10.
  bool black_ridges = true;  ///< If false, ridge strengths are those of the negated image.
  /// For each sigma, the norm of the Hessian at which `frangi` reaches 39% of its full strength.
  /// If empty, it is half of the largest norm in each image or volume, which takes a first pass.
  std::span<const double> gammas = {};
};

/// How many channels the features make at each sigma, with 2 axes or 3.
constexpr Index feature_channels(std::span<const PixelFeature> features, int axes) {
  Index channels = 0;
  for (const PixelFeature feature : features) {
    const bool each = feature == PixelFeature::hessian || feature == PixelFeature::structure_tensor;
    channels += each ? axes : 1;
  }
  return channels;
}

/// Writes a plane of `out` for each of `images`, which have one shape. A pixel's channels lie side
/// by side, in order of sigma and then of feature, so a plane has the image's rows, and
/// sigmas.size() * feature_channels(options.features, 2) columns for each of the image's.
STRIATE_API void pixel_features(std::span<const Image> images, std::span<const double> sigmas,
                                Stack<float> out, const PixelFeatureOptions& options = {},
                                const Execution& execution = {});

/// The same with 3 axes, for one volume that is given as `slices` in order of z.
STRIATE_API void voxel_features(std::span<const Image> slices, std::span<const double> sigmas,
                                Stack<float> out, const PixelFeatureOptions& options = {},
                                const Execution& execution = {});

/// About how many bytes of scratch memory `voxel_features` takes for `depth` slices of a shape.
STRIATE_API Index voxel_features_scratch(Index depth, Shape slice, std::span<const double> sigmas,
                                         const PixelFeatureOptions& options = {},
                                         const Execution& execution = {});

}  // namespace striate
