// What both metamer solvers require of their arguments.
#pragma once

#include <algorithm>
#include <cmath>

#include "runtime/require.hpp"
#include "striate/jet.hpp"

namespace striate {

inline void require_metamer_problem(View<const double> filters, Stack<float> patches) {
  const Shape square{filters.columns, filters.columns};
  require(filters.rows >= 1 && filters.rows <= kMaxJetOrder + 1 && filters.rows <= filters.columns,
          "the filters are ", filters.shape(), "; there must be 1 to ", kMaxJetOrder + 1,
          " rows, and at least as many columns");
  require(patches.shape() == square, "the patches must be ", square, ", not ", patches.shape());
  for (Index i = 0; i < patches.planes; ++i) {
    for (Index y = 0; y < square.rows; ++y) {
      const float* row = patches[i].row(y);
      require(std::all_of(row, row + square.columns, [](float v) { return std::isfinite(v); }),
              "patch ", i, " has a non-finite value in row ", y);
    }
  }
}

}  // namespace striate
