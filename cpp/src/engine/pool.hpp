// The reduction of a strip, whose rows are still in SIMD lanes, to totals per cell.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

struct Totals {
  float sum;
  float squares;
  float maximum;
};

struct PoolJob {
  const float* energy;       // one vector for each column
  const std::uint8_t* mask;  // in the same layout, or null
  Shape shape;
  Index top;
  const Index* bottoms;  // where each row of cells ends, from the one that holds `top`
  const Index* rights;   // where each column of cells ends
  bool moments;          // without it, only sums are taken
  View<Totals> totals;
};

template <Simd>
struct PoolKernels {
  static void reduce(const PoolJob& job);
};

}  // namespace striate
