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

/// How many derivatives a volume has up to `order`: 1, 4, 10, 20 or 35.
constexpr int volume_jet_terms(int order) { return jet_terms(order) * (order + 3) / 3; }

/// The place of a derivative among a volume's: L, Lx, Ly, Lz, Lxx, Lxy, Lxz, Lyy, Lyz, Lzz, ...
constexpr int volume_jet_index(int along_x, int along_y, int along_z) {
  return volume_jet_terms(along_x + along_y + along_z - 1) + jet_index(along_y, along_z);
}

/// The distances between columns, rows and slices, in any one unit. Sigma is in that unit, and
/// derivatives are per that unit. The limits on sigma count steps of the finest axis, and the
/// others may be up to 1,000 times coarser. Images ignore `z`.
struct Spacing {
  double x = 1;
  double y = 1;
  double z = 1;
};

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

/// The same for pixels of any width and height.
STRIATE_API void jet(std::span<const Image> images, double sigma, int order, Spacing spacing,
                     Stack<float> out, const Execution& execution = {});

/// The 3-D jet of a volume, given as `slices` of one shape in order of z. `out` holds all slices of
/// the first term, then all of the second: volume_jet_terms(order) * slices.size() planes.
///
/// Along an axis on which sigma is under half a step, the filters are finite differences.
STRIATE_API void volume_jet(std::span<const Image> slices, double sigma, int order, Spacing spacing,
                            Stack<float> out, const Execution& execution = {});

/// The 1-D jet of each row of `profiles` on its own. `out` has one plane for each row, and the
/// plane's order + 1 rows are L, Lx, Lxx, ...
STRIATE_API void profile_jets(const Image& profiles, double sigma, int order, Stack<float> out,
                              const Execution& execution = {});

/// The same for samples that lie `spacing` apart.
STRIATE_API void profile_jets(const Image& profiles, double sigma, int order, double spacing,
                              Stack<float> out, const Execution& execution = {});

}  // namespace striate
