// The SIMD loops under disk statistics.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// Sums over some pixels, of v = gain * value.
struct PixelSums {
  double sum;      // of v - origin
  double squares;  // of v - origin
  double logs;     // v ln v, or 0 unless v > 0
  // 1 for each negative pixel, and kChange for each that differs from the one on its left. Both
  // counts are exact along a row, so flat disks are known for certain.
  double tally;
};

inline constexpr double kChange = 0x1p-32;

struct Scaling {
  double gain;  // a power of two, so that squares cannot overflow
  double origin;
  bool quick_logs;  // to float32's precision
};

struct Disk {
  Index row;
  Index column;
  Index squared_radius;
  Index reach;  // the radius, rounded down
};

struct DiskTotals {
  PixelSums totals;
  double pixels;
  double magnitude;  // of the squares that were subtracted, which bounds their rounding
};

template <Simd>
struct DiskKernels {
  // prefix[i] gets the totals of the first i values, for i from 0 to count.
  static void accumulate(const float* values, Index count, Scaling scaling, PixelSums* prefix);
  static void accumulate(const double* values, Index count, Scaling scaling, PixelSums* prefix);

  // Each disk's totals from an image's row prefixes, clipped at the border.
  static void look_up(View<const PixelSums> table, const Disk* disks, Index count, DiskTotals* out);
};

}  // namespace striate
