// The membrane is Laplace's equation, solved roughly on a pyramid: means of the known pixels are
// pulled up to ever coarser levels, then each level's solution starts the next finer one's.
#include "image/fill.hpp"

#include <algorithm>

#include "image/plane.hpp"
#include "runtime/parallel.hpp"

namespace striate {
namespace {

// Sweeps at each level. They close the step that a coarse solution leaves at a gap's rim.
constexpr int kRelaxations = 4;

// A coarse pixel is the mean of the known ones among its four, and is known if any of them is.
void pull_up(View<const float> values, View<const std::uint8_t> known, View<float> coarse,
             View<std::uint8_t> coarse_known, const Execution& execution) {
  for_rows(coarse.shape(), execution, [&](Index row, int) {
    for (Index y = 2 * row; y < std::min(2 * row + 2, values.rows); ++y) {
      for (Index x = 0; x < values.columns; ++x) {
        if (known(y, x) == 0) continue;
        coarse(row, x / 2) += values(y, x) / 4;
        ++coarse_known(row, x / 2);
      }
    }
    for (Index x = 0; x < coarse.columns; ++x) {
      coarse(row, x) *= 4.F / static_cast<float>(std::max<int>(coarse_known(row, x), 1));
    }
  });
}

// Bilinear interpolation: a fine pixel lies a quarter of the way from its coarse pixel to the next.
float push_down(View<const float> coarse, Index y, Index x) {
  const auto next = [](Index i, Index count) {
    return std::clamp<Index>(i / 2 + (i % 2 == 0 ? -1 : 1), 0, count - 1);
  };
  const auto along_row = [&](const float* row) {
    return row[x / 2] + (row[next(x, coarse.columns)] - row[x / 2]) / 4;
  };
  const float own = along_row(coarse.row(y / 2));
  return own + (along_row(coarse.row(next(y, coarse.rows))) - own) / 4;
}

float neighbours_mean(View<const float> values, Index y, Index x) {
  const auto at = [&](Index row, Index column) {
    return values(mirrored(row, values.rows), mirrored(column, values.columns)) / 4;
  };
  return (at(y - 1, x) + at(y + 1, x)) + (at(y, x - 1) + at(y, x + 1));
}

void fill_plane(View<float> values, View<const std::uint8_t> known, const Execution& execution) {
  const Shape shape = values.shape();
  Plane<float> coarse({ceil_div(shape.rows, 2), ceil_div(shape.columns, 2)});
  if (shape.size() > 1) {
    Plane<std::uint8_t> coarse_known(coarse.shape());
    pull_up(values, known, coarse.view(), coarse_known.view(), execution);
    fill_plane(coarse.view(), coarse_known.view(), execution);
  }
  // Sets the gaps on one colour of a chessboard. No two of those touch, so rows may run in
  // parallel.
  const auto set_gaps = [&](Index colour, const auto& value) {
    for_rows(shape, execution, [&](Index y, int) {
      for (Index x = (y + colour) % 2; x < shape.columns; x += 2) {
        if (known(y, x) == 0) values(y, x) = value(y, x);
      }
    });
  };
  for (Index colour = 0; colour < 2; ++colour) {
    set_gaps(colour, [&](Index y, Index x) { return push_down(coarse.view(), y, x); });
  }
  for (Index sweep = 0; sweep < Index{2} * kRelaxations; ++sweep) {
    set_gaps(sweep % 2, [&](Index y, Index x) { return neighbours_mean(values, y, x); });
  }
}

}  // namespace

void fill_gaps(Stack<float> planes, View<const std::uint8_t> known, const Execution& execution) {
  for (Index i = 0; i < planes.planes; ++i) fill_plane(planes[i], known, execution);
}

}  // namespace striate
