/// \file
/// Local structure of a map: its peaks, the distance to its minima, and statistics over disks.
///
/// Each function takes float or double values, which must be finite.
#pragma once

#include <span>
#include <vector>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

struct Point {
  Index row = 0;
  Index column = 0;

  friend constexpr bool operator==(Point, Point) = default;
};

/// Replaces `peaks` by the pixels that are higher than their 8 neighbours, in raster order.
///
/// A plateau that is higher than all around it counts once, at its first pixel. Border pixels are
/// compared with the neighbours that they have. A constant map has no peak.
STRIATE_API void local_peaks(View<const float> values, std::vector<Point>& peaks,
                             const Execution& execution = {});
STRIATE_API void local_peaks(View<const double> values, std::vector<Point>& peaks,
                             const Execution& execution = {});

/// The Euclidean distance from each point to the nearest pixel that has no lower neighbour.
STRIATE_API void distance_to_minimum(View<const float> values, std::span<const Point> points,
                                     std::span<double> distances, const Execution& execution = {});
STRIATE_API void distance_to_minimum(View<const double> values, std::span<const Point> points,
                                     std::span<double> distances, const Execution& execution = {});

struct DiskStatistics {
  double mean = 0;
  /// The standard deviation, with the number of pixels as its divisor.
  double deviation = 0;
  /// Variance over mean; 0 on a constant disk.
  double contrast = 0;
  /// ln S - sum(v ln v) / S with S = sum(v), in nats: that of the values as a distribution over the
  /// disk. It is ln(pixels) on a constant disk, zeros included, and NaN if a value is negative.
  double entropy = 0;
};

/// Statistics over the pixels within radii[i] of points[i]. Disks are clipped at the border.
///
/// A disk costs O(radius), from row prefix sums. Where their rounding could reach 1e-6 of its
/// variance, it is summed pixel by pixel instead.
STRIATE_API void disk_statistics(View<const float> values, std::span<const Point> points,
                                 std::span<const double> radii, std::span<DiskStatistics> out,
                                 const Execution& execution = {});
STRIATE_API void disk_statistics(View<const double> values, std::span<const Point> points,
                                 std::span<const double> radii, std::span<DiskStatistics> out,
                                 const Execution& execution = {});

}  // namespace striate
