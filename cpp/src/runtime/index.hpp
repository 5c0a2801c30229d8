// Arithmetic on counts and positions.
#pragma once

#include "striate/view.hpp"

namespace striate {

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }

// Lanes of the widest SIMD level. A row padded to a multiple of this suits every level.
inline constexpr Index kMaxLanes = 16;

// Where position i falls when a line of `size` is mirrored without end, with its edges repeated.
constexpr Index mirrored(Index i, Index size) {
  if (i >= 0 && i < size) return i;
  const Index folded = (i < 0 ? -1 - i : i) % (2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

// Continues a line of `size` by its mirror images, for `reach` values before and after it.
inline void mirror_ends(float* line, Index size, Index reach) {
  for (Index i = 1; i <= reach; ++i) {
    line[-i] = line[mirrored(-i, size)];
    line[size - 1 + i] = line[mirrored(size - 1 + i, size)];
  }
}

}  // namespace striate
