// The local operations without their checks, for maps that the library made itself.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"
#include "striate/local.hpp"

namespace striate {

// The peaks of local_peaks that reach `floor`.
template <class T>
void peaks_above(View<const T> values, T floor, std::vector<Point>& peaks,
                 const Execution& execution);

template <class T>
void nearest_minima(View<const T> values, std::span<const Point> points,
                    std::span<double> distances, const Execution& execution);

// disk_statistics for values from 0 to about 1, with entropies to float32's precision.
void unit_disks(View<const float> values, std::span<const Point> points,
                std::span<const double> radii, std::span<DiskStatistics> out,
                const Execution& execution);

inline void require_inside(std::span<const Point> points, Shape shape) {
  for (const Point point : points) {
    require(point.row >= 0 && point.row < shape.rows && point.column >= 0 &&
                point.column < shape.columns,
            "the point at row ", point.row, ", column ", point.column, " is outside the ", shape,
            " image");
  }
}

}  // namespace striate
