/// \file
/// Banks of ordinary Gabor filters, and of any kernels.
///
///     const striate::BankPlan plan(striate::filter_set(striate::GaborBank{{4, 8, 16}}, shape));
#pragma once

#include <vector>

#include "striate/bank.hpp"

namespace striate {

/// Convolution with exp(-u^2 / 2 su^2 - v^2 / 2 sv^2 + 2 pi i u / wavelength) / (2 pi su sv),
/// sampled at the pixels and never cut off, where u runs along the wave vector and v across it. For
/// a bandwidth b, su = wavelength sqrt(ln 2 / 2) (2^b + 1) / (pi (2^b - 1)), and sv = su / aspect.
///
/// Filters are numbered as in LogGaborBank. Unlike those, they answer a little to the mean.
struct GaborBank {
  std::vector<double> wavelengths;  ///< In pixels, 2 or more.
  int orientations = 8;
  double bandwidth_octaves = 1;  ///< From 0.1 to 8.
  double aspect = 1;  ///< From 0.1 to 10. Under 1, the envelope is longer along its stripes.
  Boundary boundary = Boundary::reflect;
  std::vector<double> angles = {};            ///< If given, one for each orientation, in radians.
  std::vector<double> octaves_by_scale = {};  ///< If given, in place of `bandwidth_octaves`.
  Sampling sampling = {};
};

inline constexpr Index kMaxKernelSide = 2047;

/// Convolution with each kernel in turn, as scipy.ndimage.convolve does it.
struct KernelBank {
  struct Taps {
    Shape shape;
    std::vector<std::complex<double>> values;
  };

  /// Copies a real or complex kernel. Its origin is at (rows / 2, columns / 2).
  template <class T>
  void add(View<T> kernel) {
    Taps& taps = kernels.emplace_back(Taps{kernel.shape(), {}});
    for (Index y = 0; y < kernel.rows; ++y) {
      taps.values.insert(taps.values.end(), kernel.row(y), kernel.row(y) + kernel.columns);
    }
  }

  std::vector<Taps> kernels = {};
  Boundary boundary = Boundary::reflect;
  Sampling sampling = {};
};

/// Throw std::invalid_argument, giving the allowed range, if a parameter is outside it.
STRIATE_API void validate(const GaborBank& bank);
STRIATE_API void validate(const KernelBank& bank);

/// The bank's filters for images of one shape, from which to make a BankPlan.
STRIATE_API std::shared_ptr<const FilterSet> filter_set(const GaborBank& bank, Shape shape);
STRIATE_API std::shared_ptr<const FilterSet> filter_set(const KernelBank& bank, Shape shape);

}  // namespace striate
