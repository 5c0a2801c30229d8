/// \file
/// Phase congruency (Kovesi 1999 and 2003): where the Fourier components of an image line up.
///
///     const striate::BankPlan plan(striate::congruency_bank(), image.shape);
///     striate::phase_congruency(plan, image, {}, {edges, corners, orientation, phase});
#pragma once

#include "striate/log_gabor.hpp"

namespace striate {

struct CongruencyFilters {
  int scales = 4;
  int orientations = 6;
  double min_wavelength = 3;
  double ratio = 2.1;         ///< Between successive wavelengths.
  double sigma_ratio = 0.55;  ///< exp(-standard deviation of the log frequency).
  Boundary boundary = Boundary::reflect;
};

/// Kovesi's filters: raised cosines in angle, rolled off at 0.45 cycles per pixel.
STRIATE_API LogGaborBank congruency_bank(const CongruencyFilters& filters = {});

struct CongruencySettings {
  /// Energy under the noise's mean plus k standard deviations is discounted. The noise is
  /// estimated from each orientation's median amplitude at the first scale.
  double k = 2;
  double cutoff = 0.5;  ///< The spread over scales, from 0 to 1, under which a point is penalised.
  double gain = 10;     ///< How sharply that penalty sets in.
  /// If given, the noise is estimated only from the pixels that are nonzero here.
  View<const std::uint8_t> mask = {};
};

/// The caller's outputs, each of the image's shape.
struct CongruencyMaps {
  View<float> edges;        ///< The largest moment of congruency over orientations.
  View<float> corners;      ///< The smallest.
  View<float> orientation;  ///< The feature's normal, in [0, pi), from +x toward +y.
  View<float> phase;        ///< pi/2 on a light line, 0 on a step, -pi/2 on a dark line.
};

/// The result ignores the image's gain and offset, and is zero where the image is flat. A stuck
/// pixel affects only its surroundings, and a background blanked to one value is not taken for a
/// lack of noise.
STRIATE_API void phase_congruency(const BankPlan& plan, const Image& image,
                                  const CongruencySettings& settings, const CongruencyMaps& out,
                                  const Execution& execution = {});

/// The same for a batch, with one set of maps for each image.
STRIATE_API void phase_congruency(const BankPlan& plan, std::span<const Image> images,
                                  const CongruencySettings& settings,
                                  std::span<const CongruencyMaps> out,
                                  const Execution& execution = {});

}  // namespace striate
