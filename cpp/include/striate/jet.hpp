/// \file
/// Gaussian jets: the value and derivatives of an image blurred by a Gaussian.
///
/// Koenderink and van Doorn, "Representation of local geometry in the visual system", 1987.
#pragma once

#include <span>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

inline constexpr int kMaxJetOrder = 4;
inline constexpr double kMinSigma = 0.5;
inline constexpr double kMaxSigma = 10000;

/// How many derivatives an image has up to `order`: 1, 3, 6, 10 or 15.
constexpr int jet_terms(int order) { return (order + 1) * (order + 2) / 2; }

/// The plane that holds the derivative taken `along_x` times in x and `along_y` times in y.
constexpr int jet_index(int along_x, int along_y) {
  return jet_terms(along_x + along_y - 1) + along_y;
}

/// Writes L, Lx, Ly, Lxx, Lxy, Lyy, ... up to `order`, where L is the image blurred by a Gaussian
/// of standard deviation `sigma` pixels. `out` has jet_terms(order) planes of the image's shape.
///
/// Derivatives are per pixel, not scaled by sigma. The image is mirrored at its border, with the
/// edge pixel repeated. Where it is constant, derivatives are exactly zero. The time per pixel is
/// bounded whatever the sigma.
///
/// From sigma 1 up, the filters are sampled Gaussian derivatives. Below, those would alias, and
/// the filters match the continuous ones at low frequencies instead.
STRIATE_API void jet(const Image& image, double sigma, int order, Stack<float> out,
                     const Execution& execution = {});

/// The same for images of one shape. `out` holds the first image's planes, then the second's.
STRIATE_API void jet(std::span<const Image> images, double sigma, int order, Stack<float> out,
                     const Execution& execution = {});

/// The 1-D jet of each row of `profiles` on its own. `out` has one plane for each row, and the
/// plane's order + 1 rows are L, Lx, Lxx, ...
STRIATE_API void profile_jets(const Image& profiles, double sigma, int order, Stack<float> out,
                              const Execution& execution = {});

}  // namespace striate
