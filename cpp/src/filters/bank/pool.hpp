// The reduction of some rows of a tile to one total per cell.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

struct Totals {
  float sum;
  float squares;
  float maximum;
};

template <Simd>
struct PoolKernels {
  // `mask` has the same rows as `energy`, or none. Without `moments`, only sums are taken.
  // `scratch` has room for three padded rows.
  static void reduce(View<const float> energy, View<const std::uint8_t> mask, Index cell,
                     bool moments, float* scratch, Totals* cells);
};

}  // namespace striate
