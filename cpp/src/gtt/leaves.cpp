#include "striate/leaves.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "gtt/blur.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Leaves are drawn on a grid this much finer, in bands of rows that stay in cache.
constexpr Index kFine = 3;
constexpr Index kBandRows = 64;

// The fine pixels of a line of `size` that lie within `reach` of `centre`.
std::pair<Index, Index> covered(double centre, double reach, Index size) {
  const auto place = [=](double edge) {
    const double fine = kFine * edge + (kFine + 1) / 2.0;
    return static_cast<Index>(std::clamp(fine, 0.0, static_cast<double>(size)));
  };
  return {place(centre - reach), place(centre + reach)};
}

}  // namespace

void paint_leaves(std::span<const Leaf> leaves, double point_spread, View<float> out,
                  const Execution& execution) {
  require_pixels(out);
  require_within("the point spread", point_spread, 0.3, 1000);
  const Shape shape{kFine * out.rows, kFine * out.columns};
  std::vector<std::vector<const Leaf*>> bands(ceil_div(shape.rows, kBandRows));
  for (const Leaf& leaf : leaves) {
    require(std::isfinite(leaf.x + leaf.y + leaf.radius * leaf.radius + leaf.grey),
            "a leaf has a non-finite value");
    const auto [top, bottom] = covered(leaf.y, leaf.radius, shape.rows);
    const auto [left, right] = covered(leaf.x, leaf.radius, shape.columns);
    for (Index band = top / kBandRows; band * kBandRows < bottom && left < right; ++band) {
      bands[band].push_back(&leaf);
    }
  }

  const Lease<Buffer<float>> buffer;
  const View<float> scene(buffer->reserve(shape.size()), shape);
  for_runs(shape.rows, kBandRows, execution, [&](Index first, Index last, int) {
    std::fill(scene.row(first), scene.row(last), 0.5F);
    for (const Leaf* leaf : bands[first / kBandRows]) {
      const auto [top, bottom] = covered(leaf->y, leaf->radius, shape.rows);
      for (Index y = std::max(top, first); y < std::min(bottom, last); ++y) {
        const double down = (static_cast<double>(y) - (kFine - 1) / 2.0) / kFine - leaf->y;
        const double half = std::sqrt(std::max(leaf->radius * leaf->radius - down * down, 0.0));
        const auto [left, right] = covered(leaf->x, half, shape.columns);
        std::fill(scene.row(y) + left, scene.row(y) + right, static_cast<float>(leaf->grey));
      }
    }
  });
  // Drawing on the fine grid has already blurred by a box one fine pixel wide.
  blur<kFine>(scene, std::sqrt(std::pow(kFine * point_spread, 2) - 1.0 / 12), out, execution);
}

}  // namespace striate
