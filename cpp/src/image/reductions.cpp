#include "image/reductions.hpp"

#include <algorithm>

#include "image/row_kernels.hpp"

namespace striate {
namespace {

// Adds up part(kernels, first, length) over runs that are short enough for a float32 sum.
template <class Part>
double sum_in_runs(Index count, const Part& part) {
  constexpr Index kShortRun = 1024;
  double sum = 0;
  dispatch<RowKernels>([&](auto k) {
    for (Index i = 0; i < count; i += kShortRun) sum += part(k, i, std::min(kShortRun, count - i));
  });
  return sum;
}

}  // namespace

double sum_of(const Plane<float>& values) {
  return sum_in_runs(values.size(), [&](auto k, Index i, Index n) { return k.sum(&values[i], n); });
}

double dot_product(const float* a, const float* b, Index count) {
  return sum_in_runs(count, [&](auto k, Index i, Index n) { return k.dot(a + i, b + i, n); });
}

float peak_of(const float* values, Index count) {
  return dispatch<RowKernels>([&](auto k) { return k.largest(values, count); });
}

}  // namespace striate
