#include "gtt/leaves.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/blur.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Leaves are drawn on a grid this much finer, in bands of rows that stay in cache.
constexpr Index kFine = 3;
constexpr Index kBandRows = 64;

// The pixels of a line of `size` that lie within `reach` of `centre`.
std::pair<Index, Index> covered(double centre, double reach, Index size) {
  const auto place = [=](double edge) {
    return static_cast<Index>(std::clamp(edge + 1, 0.0, static_cast<double>(size)));
  };
  return {place(centre - reach), place(centre + reach)};
}

void draw(std::span<const Leaf> leaves, View<float> scene, const Execution& execution) {
  std::vector<std::vector<Leaf>> bands(ceil_div(scene.rows, kBandRows));
  for (const Leaf& given : leaves) {
    constexpr double kMiddle = (kFine - 1) / 2.0;
    const Leaf leaf{kFine * given.x + kMiddle, kFine * given.y + kMiddle, kFine * given.radius,
                    given.grey};
    require(std::isfinite(leaf.x + leaf.y + leaf.radius * leaf.radius + leaf.grey),
            "a leaf has a non-finite value");
    const auto [top, bottom] = covered(leaf.y, leaf.radius, scene.rows);
    for (Index band = top / kBandRows; band * kBandRows < bottom; ++band)
      bands[band].push_back(leaf);
  }
  for_runs(scene.rows, kBandRows, execution, [&](Index first, Index last, int) {
    std::fill(scene.row(first), scene.row(last), 0.5F);
    for (const Leaf& leaf : bands[first / kBandRows]) {
      const auto rows = covered(leaf.y, leaf.radius, scene.rows);
      dispatch<LeafKernels>([&](auto k) {
        k.draw(leaf, std::max(rows.first, first), std::min(rows.second, last), scene);
      });
    }
  });
}

void add_noise(const Camera& camera, View<float> out, const Execution& execution) {
  for_rows(out.shape(), execution, [&](Index y, int) {
    Random random(camera.seed, y);
    for (Index first = 0; first < out.columns; first += kNoiseRun) {
      std::uint64_t bits[kNoiseRun];
      const Index count = std::min(kNoiseRun, out.columns - first);
      std::generate_n(bits, count, [&] { return random.bits(); });
      dispatch<LeafKernels>([&](auto k) {
        k.add_noise(bits, static_cast<float>(camera.noise), count, &out(y, first));
      });
    }
  });
}

}  // namespace

void paint_leaves(std::span<const Leaf> leaves, const Camera& camera, View<float> out,
                  const Execution& execution) {
  require_pixels(out);
  require_within("the point spread", camera.point_spread, 0.3, 1000);
  require_within("the noise", camera.noise, 0, 1e6);
  const Shape shape{kFine * out.rows, kFine * out.columns};
  const Lease<Buffer<float>> buffer;
  const View<float> scene(buffer->reserve(shape.size()), shape);
  draw(leaves, scene, execution);
  // Drawing on the fine grid has already blurred by a box one fine pixel wide.
  blur<kFine>(scene, std::sqrt(std::pow(kFine * camera.point_spread, 2) - 1.0 / 12), out,
              execution);
  if (camera.noise > 0) add_noise(camera, out, execution);
}

}  // namespace striate
