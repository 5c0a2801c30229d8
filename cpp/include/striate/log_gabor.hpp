/// \file
/// Banks of log-Gabor filters (Garcia et al., equations 1 and 2).
///
///     const striate::BankPlan plan({}, {rows, columns});
///     std::vector<float> maps(plan.filters() * rows * columns);
///     striate::energy(plan, image, {maps.data(), plan.filters(), plan.shape()});
///
/// Results are within 1e-4 of the largest response of the exact filters.
#pragma once

#include <optional>
#include <vector>

#include "striate/bank.hpp"

namespace striate {

/// How a filter's gain falls with the angle from its wave vector.
enum class Spread : std::uint8_t { gaussian, raised_cosine };

/// Filters that are Gaussian in log frequency, with a peak gain of 1. Bandwidths are full widths
/// at half maximum. Filter `s * orientations + o` has wavelength s, and its wave vector at
/// `o * pi / orientations` from +x toward +y: orientation 0 answers to vertical lines.
struct LogGaborBank {
  std::vector<double> wavelengths = {3, 6, 12, 24, 48};  ///< In pixels, 2 or more.
  int orientations = 12;
  double bandwidth_octaves = 1.2;
  std::optional<double> bandwidth_degrees = std::nullopt;  ///< Default: 180 / orientations.
  Boundary boundary = Boundary::reflect;
  Spread spread = Spread::gaussian;
  /// If set, gains are divided by 1 + (f / cutoff)^(2 cutoff_order), with f in cycles per pixel.
  std::optional<double> cutoff = std::nullopt;
  std::vector<double> angles = {};            ///< If given, one for each orientation, in radians.
  std::vector<double> octaves_by_scale = {};  ///< If given, in place of `bandwidth_octaves`.
  std::vector<double> degrees_by_scale = {};  ///< If given, in place of `bandwidth_degrees`.
  Sampling sampling = {};
  int cutoff_order = 15;

  [[nodiscard]] int scales() const { return static_cast<int>(wavelengths.size()); }
  [[nodiscard]] int filters() const { return scales() * orientations; }
  [[nodiscard]] double degrees() const { return bandwidth_degrees.value_or(180.0 / orientations); }
};

/// Throws std::invalid_argument, giving the allowed range, if a parameter is outside it.
STRIATE_API void validate(const LogGaborBank& bank);

/// The bank's filters for images of one shape.
STRIATE_API std::shared_ptr<const FilterSet> filter_set(const LogGaborBank& bank, Shape shape,
                                                        const Execution& execution = {});

/// Each filter's gain on the discrete Fourier grid of `out`'s shape, in FFT order.
STRIATE_API void transfer(const LogGaborBank& bank, Stack<float> out,
                          const Execution& execution = {});

}  // namespace striate
