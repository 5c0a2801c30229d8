// What both RGFF and VP_T measure on a map.
#pragma once

#include <cmath>

#include "rgff/kernels.hpp"
#include "runtime/parallel.hpp"
#include "striate/rgff.hpp"

namespace striate::rgff {

// Weaker peaks are mostly noise, and would outnumber the rest.
inline constexpr float kPeakFloor = 0.3F;

// The peaks above kPeakFloor of `largest`, in raster order. A flat map has one, at its first pixel.
void strong_peaks(View<const float> values, float largest, std::vector<Point>& peaks,
                  const Execution& execution);

// T1 (equation 3) in two steps, so that the costly one runs on vectors.
inline float tangent_of(float even, float odd) {
  return even / std::copysign(std::abs(odd) + 1e-30F, odd);
}

inline void take_arctangents(std::span<float> values, const Execution& execution) {
  for_runs(std::ssize(values), 1 << 16, execution, [&](Index first, Index last, int) {
    dispatch<Kernels>([&](auto k) { k.arctangent(&values[first], last - first); });
  });
}

// Writes T3, T4 and T5 of `shares` in each of those lists that is not empty.
void measure_disks(View<const float> shares, std::span<const Point> points,
                   std::span<const double> radii,
                   std::array<std::vector<float>, kFeatureCount>& features,
                   const Execution& execution);

constexpr bool has_feature(unsigned features, int index) { return (features >> index & 1) != 0; }

// A feature that never differs gets no weight.
inline float reciprocal(float largest) { return largest > 1e-30F ? 1 / largest : 0; }

}  // namespace striate::rgff
