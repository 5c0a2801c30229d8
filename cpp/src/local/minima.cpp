// The distance to the nearest minimum: exact down each column, then searched along the point's row.
#include <bit>
#include <cmath>

#include "image/pixels.hpp"
#include "local/extrema.hpp"
#include "local/internal.hpp"

namespace striate {
namespace {

constexpr std::int32_t kNoMinimum = 1 << 29;

struct MinimaWorkspace {
  Buffer<Word> marked;
  Buffer<std::int32_t> heights;
};

// For each pixel, the rows to the nearest minimum in its column. Rows are padded at both ends.
template <class T>
View<std::int32_t> column_heights(View<const T> values, MinimaWorkspace& workspace,
                                  const Execution& execution) {
  const Index words = ceil_div(values.columns, 64);
  const Index stride = round_up(values.columns, kMaxLanes) + 2 * kMaxLanes;
  const Shape band{kBandRows, words};
  const int workers = worker_count(execution);
  const Stack<Word> marked(workspace.marked.reserve(workers * band.size()), workers, band);
  const View<std::int32_t> heights(workspace.heights.reserve(values.rows * stride) + kMaxLanes,
                                   values.shape(), stride);
  for_rows(bands_of(values.shape()), execution, [&](Index index, int worker) {
    const Index top = index * kBandRows;
    dispatch<ExtremaKernels>([&](auto k) { k.mark_lowest(values, top, marked[worker]); });
    for (Index y = top; y < std::min(top + kBandRows, values.rows); ++y) {
      std::fill_n(heights.row(y) - kMaxLanes, stride, kNoMinimum);
      for (Index word = 0; word < words; ++word) {
        for (Word bits = marked[worker](y - top, word); bits != 0; bits &= bits - 1) {
          heights(y, word * 64 + std::countr_zero(bits)) = 0;
        }
      }
    }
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
  const Lease<MinimaWorkspace> workspace;
  const View<std::int32_t> heights = column_heights(values, *workspace, execution);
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
