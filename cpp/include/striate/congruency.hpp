/// \file
/// Phase congruency (Kovesi 1999 and 2003), which is high where the Fourier components of an image
/// line up, and phase symmetry (Kovesi 1997), which is high where they all peak or all dip.
///
///     const striate::BankPlan plan(striate::congruency_bank(), image.shape);
///     striate::phase_congruency(plan, image, {}, {edges, corners, orientation, phase});
///
/// Both ignore the image's gain and offset, and are zero where it is flat. A stuck pixel affects
/// only its surroundings, and a background blanked to one value is not taken for a lack of noise.
/// The plan may be of any log-Gabor bank with 2 to 16 scales, the finest first, with evenly spaced
/// orientations and no stride.
#pragma once

#include "striate/log_gabor.hpp"

namespace striate {

class Spectrum;  // striate/spectrum.hpp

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

/// His filters for symmetry, which roll off more gently, at 0.4 cycles per pixel.
STRIATE_API LogGaborBank symmetry_bank(const CongruencyFilters& filters = {.scales = 5});

/// An image with more pixels than this is measured in overlapping tiles, which bounds the memory.
/// The tiles share one estimate of the noise, and their overlap is phase_halo(bank, kTileError).
inline constexpr Index kTileAbove = 13'000'000;
inline constexpr double kTileError = 3e-3;

struct CongruencySettings {
  /// Energy under the noise's mean plus k standard deviations is discounted. The noise is
  /// estimated from each orientation's median amplitude at the first scale.
  double k = 2;
  double cutoff = 0.5;  ///< The spread over scales, from 0 to 1, under which a point is penalised.
  double gain = 10;     ///< How sharply that penalty sets in.
  /// If given, the noise is estimated only from the pixels that are nonzero here.
  View<const std::uint8_t> mask = {};
  /// If given, the energy to discount in place of that estimate, in the image's units: one value,
  /// or one for each orientation. Less than 1e-4 of the image's range counts as that much.
  std::span<const double> noise_threshold = {};
  Index tile_above = kTileAbove;
};

/// The caller's outputs. Each map has the image's shape. `orientation` and `phase` may both be left
/// empty, which saves time and memory.
struct CongruencyMaps {
  View<float> edges;        ///< The largest moment of congruency over orientations.
  View<float> corners;      ///< The smallest.
  View<float> orientation;  ///< The feature's normal, in [0, pi), from +x toward +y.
  View<float> phase;        ///< pi/2 on a light line, 0 on a step, -pi/2 on a dark line.
  /// The rest may be left empty. Each has a plane or a value for each orientation.
  Stack<float> by_orientation = {};  ///< Congruency, from 0 to 1.
  Stack<float> amplitudes = {};  ///< Its denominator: the sum over scales, in the image's units.
  std::span<double> noise_threshold = {};  ///< The energy that was discounted.
};

STRIATE_API void phase_congruency(const BankPlan& plan, const Image& image,
                                  const CongruencySettings& settings, const CongruencyMaps& out,
                                  const Execution& execution = {});

/// The same for a batch, with one set of maps for each image.
STRIATE_API void phase_congruency(const BankPlan& plan, std::span<const Image> images,
                                  const CongruencySettings& settings,
                                  std::span<const CongruencyMaps> out,
                                  const Execution& execution = {});

/// The same for an image that the caller has already transformed, under such a plan.
STRIATE_API void phase_congruency(const Spectrum& spectrum, const Image& image,
                                  const CongruencySettings& settings, const CongruencyMaps& out,
                                  const Execution& execution = {});

/// All but `polarity` are as in CongruencySettings.
struct SymmetrySettings {
  double k = 2;
  int polarity = 0;  ///< 1 for light lines and blobs only, -1 for dark ones, 0 for both.
  View<const std::uint8_t> mask = {};
  std::span<const double> noise_threshold = {};
  Index tile_above = kTileAbove;
};

struct SymmetryMaps {
  /// From 0 to 1: the sum of |even| - |odd| over all filters, less the noise thresholds, as a share
  /// of the sum of their amplitudes.
  View<float> symmetry;
  View<float> orientation;  ///< The angle of the filters that add most to it: a line's normal.
  std::span<double> noise_threshold = {};  ///< If not empty, it gets each orientation's.
};

STRIATE_API void phase_symmetry(const BankPlan& plan, const Image& image,
                                const SymmetrySettings& settings, const SymmetryMaps& out,
                                const Execution& execution = {});

STRIATE_API void phase_symmetry(const BankPlan& plan, std::span<const Image> images,
                                const SymmetrySettings& settings, std::span<const SymmetryMaps> out,
                                const Execution& execution = {});

/// About how much memory congruency needs, with its plan but without the image and the maps.
/// Symmetry needs less.
STRIATE_API Index phase_bytes(const LogGaborBank& bank, Shape shape, Index tile_above = kTileAbove);

}  // namespace striate
