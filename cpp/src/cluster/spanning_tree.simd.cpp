#include "cluster/spanning_tree.hpp"

#include <limits>

#include "runtime/simd.hpp"

namespace striate {

template <Simd level>
Index TreeKernels<level>::relax(const double* row, Index count, double* keys) {
  constexpr Index kWidth = Doubles::size;
  constexpr double kFar = std::numeric_limits<double>::infinity();
  const Index whole = count / kWidth * kWidth;
  Doubles smallest(kFar);
  for (Index i = 0; i < whole; i += kWidth) {
    const Doubles step = Doubles::load_unaligned(row + i);
    const Doubles old = Doubles::load_unaligned(keys + i);
    const Doubles key = xsimd::select(step < old, step, old);
    key.store_unaligned(keys + i);
    smallest = xsimd::select(key < smallest, key, smallest);
  }
  double lanes[kWidth];
  smallest.store_unaligned(lanes);
  double least = kFar;
  for (const double lane : lanes) least = lane < least ? lane : least;
  for (Index i = whole; i < count; ++i) {
    keys[i] = row[i] < keys[i] ? row[i] : keys[i];
    least = keys[i] < least ? keys[i] : least;
  }
  Index at = 0;
  while (at < whole && !xsimd::any(Doubles::load_unaligned(keys + at) == Doubles(least))) {
    at += kWidth;
  }
  while (at < count && keys[at] != least) ++at;
  return at;
}

template struct TreeKernels<kLevel>;

}  // namespace striate
