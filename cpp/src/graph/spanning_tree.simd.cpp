#include "graph/spanning_tree.hpp"

#include "runtime/lanes.hpp"

namespace striate {

template <Simd level>
Index TreeKernels<level>::relax(const double* row, Index count, double* keys) {
  constexpr Index kWidth = Doubles::size;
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

template <Simd level>
bool TreeKernels<level>::mirrored(View<const double> block, const double* mirror) {
  // The mirror is read across its rows, which no hardware prefetcher foresees.
  for (Index j = 0; j < block.columns; ++j) {
    prefetch(reinterpret_cast<const float*>(mirror + j * block.stride), 2 * block.rows);
  }
  Index faults = 0;
  for (Index i = 0; i < block.rows; ++i) {
    const double* row = block.data + i * block.stride;
    for (Index j = 0; j < block.columns; ++j) {
      faults += static_cast<Index>(row[j] != mirror[j * block.stride + i]) + (row[j] < 0);
    }
  }
  return faults == 0;
}

template <Simd level>
void TreeKernels<level>::through_ends(RunEnds ends, Index count, double* costs) {
  for (Index i = 0; i < count; ++i) {
    const double beyond = ends.before[i] > ends.after[i] ? ends.before[i] : ends.after[i];
    const double inside = ends.before[i] < 0 ? ends.to_last : ends.to_first;
    costs[i] = beyond > inside ? beyond : inside;
  }
}

template struct TreeKernels<kLevel>;

}  // namespace striate
