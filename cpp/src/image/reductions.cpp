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

// Running sums: the square moves down by adding one row and dropping another, and likewise across.
Plane<float> patch_sums(const float* values, const Plane<float>& weights, Index radius) {
  const Shape shape = weights.shape();
  Plane<float> sums(shape);
  List<double> padded(shape.columns + 4 * radius + 2);
  double* const column_sums = &padded[2 * radius + 1];
  const auto add_row = [&](Index y, float sign) {
    if (y < 0 || y >= shape.rows) return;
    const float* row = values + y * shape.columns;
    for (Index x = 0; x < shape.columns; ++x) column_sums[x] += sign * row[x] * weights(y, x);
  };
  for (Index y = -radius; y < shape.rows; ++y) {
    add_row(y + radius, 1);
    add_row(y - radius - 1, -1);
    double sum = 0;
    for (Index x = -radius; x < shape.columns && y >= 0; ++x) {
      sum += column_sums[x + radius] - column_sums[x - radius - 1];
      if (x >= 0) sums(y, x) = static_cast<float>(sum);
    }
  }
  return sums;
}

}  // namespace striate
