// The distance to the nearest minimum: exact down each column, then searched along the point's row.
#include <cmath>
#include <limits>

#include "image/pixels.hpp"
#include "local/extrema.hpp"
#include "local/internal.hpp"

namespace striate {
namespace {

constexpr std::int32_t kNoMinimum = 1 << 29;

// For each pixel, the rows to the nearest minimum in its column. Rows are padded at both ends.
template <class T>
View<std::int32_t> column_heights(View<const T> values, Buffer<std::int32_t>& memory,
                                  const Execution& execution) {
  const Index stride = round_up(values.columns, kMaxLanes) + 2 * kMaxLanes;
  const View<std::int32_t> heights(memory.reserve(values.rows * stride) + kMaxLanes, values.shape(),
                                   stride);
  const Buffer<std::uint8_t> rows(worker_count(execution) * stride);
  for_rows(values.shape(), execution, [&](Index y, int worker) {
    std::uint8_t* standings = &rows[worker * stride];
    dispatch<ExtremaKernels>([&](auto k) {
      k.template rank_row<false>(values, y, std::numeric_limits<T>::infinity(), standings);
    });
    std::fill_n(heights.row(y) - kMaxLanes, stride, kNoMinimum);
    std::transform(standings, standings + values.columns, heights.row(y),
                   [](std::uint8_t standing) { return standing == kBeaten ? kNoMinimum : 0; });
  });
  for_runs(values.columns, 1024, execution, [&](Index first, Index last, int) {
    dispatch<ExtremaKernels>([&](auto k) {
      const auto row = [&](Index y) { return heights.row(y) + first; };
      for (Index y = 1; y < values.rows; ++y) k.descend(row(y - 1), last - first, row(y));
      for (Index y = values.rows - 1; y > 0; --y) k.descend(row(y), last - first, row(y - 1));
    });
  });
  return heights;
}

double distance_along(const std::int32_t* heights, Index columns, Index x) {
  Index squared =
      dispatch<ExtremaKernels>([&](auto k) { return k.nearest(heights + x, x, columns - 1 - x); });
  if (squared >= Index{kLongestLeg} * kLongestLeg) {
    squared = Index{kNoMinimum} * kNoMinimum;
    for (Index i = 0; i < columns; ++i) {
      squared = std::min(squared, (i - x) * (i - x) + Index{heights[i]} * heights[i]);
    }
  }
  return std::sqrt(static_cast<double>(squared));
}

template <class T>
void checked_minima(View<const T> values, std::span<const Point> points,
                    std::span<double> distances, const Execution& execution) {
  require_finite(values, execution);
  require_inside(points, values.shape());
  require(distances.size() == points.size(), "each point needs one distance to write to");
  nearest_minima(values, points, distances, execution);
}

}  // namespace

template <class T>
void nearest_minima(View<const T> values, std::span<const Point> points,
                    std::span<double> distances, const Execution& execution) {
  Buffer<std::int32_t> memory;
  const View<std::int32_t> heights = column_heights(values, memory, execution);
  for_runs(std::ssize(points), 512, execution, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) {
      distances[i] = distance_along(heights.row(points[i].row), heights.columns, points[i].column);
    }
  });
}

template void nearest_minima(View<const float>, std::span<const Point>, std::span<double>,
                             const Execution&);

void distance_to_minimum(View<const float> values, std::span<const Point> points,
                         std::span<double> distances, const Execution& execution) {
  checked_minima(values, points, distances, execution);
}

void distance_to_minimum(View<const double> values, std::span<const Point> points,
                         std::span<double> distances, const Execution& execution) {
  checked_minima(values, points, distances, execution);
}

}  // namespace striate
