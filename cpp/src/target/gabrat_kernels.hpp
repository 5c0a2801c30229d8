// The inner loop of GabRat.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::target {

struct ResponsePair {
  float first;
  float second;
};

template <Simd>
struct GabRatKernels {
  // The sizes of two filters' responses to a patch, less `level`. The filters' taps have the
  // patch's shape, and its width is a whole number of vectors.
  static ResponsePair respond(View<const float> patch, float level, const float* first,
                              const float* second);
};

}  // namespace striate::target
