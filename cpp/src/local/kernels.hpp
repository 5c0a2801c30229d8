// The SIMD loops under peaks, minima and disks.
#pragma once

#include <cstdint>

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

template <class T>
struct Neighbourhood {
  const T* above;
  const T* row;
  const T* below;
  Index columns;
};

// Of values v: the sums of v - origin, of its square, and of v ln v.
struct Moments {
  double sum;
  double squares;
  double logs;
};

template <Simd>
struct LocalKernels {
  // Sets bit x where sign * row[x] is at least `floor` and at least all its neighbours.
  // `scratch` holds columns + 2 * kMaxLanes values.
  static void mark(Neighbourhood<float> rows, float sign, float floor, float* scratch,
                   std::uint64_t* bits);
  static void mark(Neighbourhood<double> rows, double sign, double floor, double* scratch,
                   std::uint64_t* bits);

  // v = gain * values[i] and v ln v (0 unless v > 0). The outputs are padded to kMaxLanes.
  static void scale(const float* values, Index count, double gain, double* v, double* logs);
  static void scale(const double* values, Index count, double gain, double* v, double* logs);
};

}  // namespace striate
