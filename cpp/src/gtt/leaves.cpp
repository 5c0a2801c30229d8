#include "striate/leaves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "image/blur.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Leaves are drawn on a grid this much finer than the picture's.
constexpr Index kFine = 3;
constexpr Index kLeafRowsPerTask = 128;

// The first pixel, and the one after the last, of those in [first, end) within `reach` of `centre`.
std::pair<Index, Index> covered(double centre, double reach, Index first, Index end) {
  const auto place = [=](double edge) {
    return static_cast<Index>(
        std::clamp(edge + 1, static_cast<double>(first), static_cast<double>(end)));
  };
  return {place(centre - reach), place(centre + reach)};
}

// Draws the part of a leaf that lies on rows [first, end) of the fine grid.
void draw_leaf(const Leaf& leaf, Index first, Index end, View<float> scene) {
  constexpr double kMiddle = (kFine - 1) / 2.0;
  const double x = kFine * leaf.x + kMiddle;
  const double y = kFine * leaf.y + kMiddle;
  const double radius = kFine * leaf.radius;
  const auto [top, bottom] = covered(y, radius, first, end);
  for (Index row = top; row < bottom; ++row) {
    const double down = static_cast<double>(row) - y;
    const double half_chord = std::sqrt(std::abs(radius * radius - down * down));
    const auto [left, right] = covered(x, half_chord, 0, scene.columns);
    std::fill(scene.row(row) + left, scene.row(row) + right, static_cast<float>(leaf.grey));
  }
}

// By Box and Muller's method, which gives two values at a time.
void add_sensor_noise(const Camera& camera, View<float> out, const Execution& execution) {
  for_rows(out.shape(), execution, [&](Index y, int) {
    Random random(camera.seed, y);
    for (Index x = 0; x < out.columns; x += 2) {
      const double radius = camera.noise * std::sqrt(-2 * std::log(1 - random.uniform()));
      const auto angle = static_cast<float>(2 * std::numbers::pi * random.uniform());
      out(y, x) += static_cast<float>(radius) * std::cos(angle);
      if (x + 1 < out.columns) out(y, x + 1) += static_cast<float>(radius) * std::sin(angle);
    }
  });
}

}  // namespace

void paint_leaves(std::span<const Leaf> leaves, const Camera& camera, View<float> out,
                  const Execution& execution) {
  require_pixels(out);
  require_within("the point spread", camera.point_spread, 0.3, 1000);
  require_within("the noise", camera.noise, 0, 1e6);
  for (const Leaf& leaf : leaves) {
    require(std::isfinite(kFine * (leaf.x + leaf.y) + std::pow(kFine * leaf.radius, 2) + leaf.grey),
            "a leaf has a non-finite value");
  }
  const Shape shape{kFine * out.rows, kFine * out.columns};
  const Buffer<float> pixels(shape.size());
  const View<float> scene(pixels.data(), shape);
  for_runs(scene.rows, kLeafRowsPerTask, execution, [&](Index first, Index end, int) {
    std::fill(scene.row(first), scene.row(end), 0.5F);
    for (const Leaf& leaf : leaves) draw_leaf(leaf, first, end, scene);
  });
  // Drawing on the fine grid has already blurred by a box one fine pixel wide.
  const double sigma = std::sqrt(std::pow(kFine * camera.point_spread, 2) - 1.0 / 12);
  blur<kFine>(scene, sigma, out, execution);
  if (camera.noise > 0) add_sensor_noise(camera, out, execution);
}

}  // namespace striate
