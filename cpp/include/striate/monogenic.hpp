/// \file
/// The monogenic signal (Felsberg and Sommer 2001): local amplitude, phase and orientation at one
/// scale, with no bank of orientations.
///
///     const striate::BankPlan plan = striate::monogenic_plan({.wavelength = 8}, image.shape);
///     striate::monogenic(plan, image, {amplitude, phase, orientation});
///
/// The even part is the image under an isotropic log-Gabor filter with a peak gain of 1. The odd
/// part is a vector: the Riesz transform of the even part.
#pragma once

#include "striate/bank.hpp"

namespace striate {

struct MonogenicFilter {
  double wavelength = 8;      ///< In pixels, from 2 to 100,000.
  double sigma_ratio = 0.55;  ///< exp(-standard deviation of the log frequency).
  Boundary boundary = Boundary::reflect;
};

STRIATE_API BankPlan monogenic_plan(const MonogenicFilter& filter, Shape shape);

/// The caller's outputs, each of the image's shape. Stripes a cos(t) of the filter's wavelength,
/// with t rising along `orientation`, have amplitude a and phase t.
struct MonogenicMaps {
  View<float> amplitude;
  View<float> phase;        ///< In [-pi, pi]: 0 on a light line, pi/2 on a step down.
  View<float> orientation;  ///< The odd part's direction, in [0, pi), from +x toward +y.
};

STRIATE_API void monogenic(const BankPlan& plan, const Image& image, const MonogenicMaps& out,
                           const Execution& execution = {});

/// The same for a batch, with one set of maps for each image.
STRIATE_API void monogenic(const BankPlan& plan, std::span<const Image> images,
                           std::span<const MonogenicMaps> out, const Execution& execution = {});

}  // namespace striate
