#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

struct GreyMoments {
  double count = 0;
  double mean = 0;
  double squares = 0;  // about the mean
};

template <Simd>
struct GreyKernels {
  static GreyMoments moments(const float* values, Index count);
};

}  // namespace striate
