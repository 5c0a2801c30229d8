#include <algorithm>
#include <cmath>
#include <utility>

#include "image/appearance/kernels.hpp"
#include "image/blur.hpp"
#include "image/pixels.hpp"
#include "image/rectangles.hpp"
#include "image/reductions.hpp"
#include "image/resample.hpp"
#include "runtime/require.hpp"
#include "striate/appearance.hpp"

namespace striate {
namespace {

// A blur of this variance leaves 2% of a wave at the Nyquist frequency of half as many pixels.
constexpr double kVarianceToHalve = 3.2;
// With fewer pixels than this on a side, halving would distort the region's shape.
constexpr Index kLeastSideToHalve = 96;

Plane<float> as_weights(View<const std::uint8_t> marks) {
  Plane<float> weights(marks.shape());
  for (Index y = 0; y < marks.rows; ++y) {
    std::transform(marks.row(y), marks.row(y) + marks.columns, &weights(y, 0),
                   [](std::uint8_t mark) { return mark != 0 ? 1.0F : 0.0F; });
  }
  return weights;
}

// The values less their mean within the region, and 0 outside it.
Plane<float> pattern_within(View<const float> values, const Plane<float>& inside) {
  Plane<float> pattern(values.shape());
  for (Index y = 0; y < values.rows; ++y)
    std::copy_n(values.row(y), values.columns, &pattern(y, 0));
  const auto mean = static_cast<float>(WeightedMean(inside)(&pattern[0]));
  require(std::isfinite(mean), "the values must be finite");
  std::transform(&pattern[0], &pattern[0] + pattern.size(), &inside[0], &pattern[0],
                 [=](float value, float weight) { return weight * (value - mean); });
  return pattern;
}

double deviation_of_difference(const Plane<float>& a, const Plane<float>& b,
                               const Plane<float>& weights) {
  PowerSums sums;
  dispatch<AppearanceKernels>([&](auto kernels) {
    for (Index y = 0; y < a.shape().rows; ++y) {
      kernels.add_differences(&a(y, 0), &b(y, 0), &weights(y, 0), a.shape().columns, sums);
    }
  });
  require(sums.weight > 0, "the region is empty");
  const double mean = sums.first / sums.weight;
  return std::sqrt(std::max(sums.second / sums.weight - mean * mean, 0.0));
}

// A pattern that is blurred further and further. Variances are in the first pixels squared.
struct ScaleSpace {
  Plane<float> pattern;
  Plane<float> weights;
  double variance = 0;
  double step = 1;  // the first pixels to each present one
  Plane<float> previous = {};

  // Gaussians' variances add. The pattern as it was stays in `previous`.
  void blur_to(double wanted, const Execution& execution) {
    std::swap(pattern, previous);
    if (pattern.shape() != previous.shape()) pattern = Plane<float>(previous.shape());
    blur(std::as_const(previous).view(), std::sqrt(wanted - variance) / step, pattern.view(),
         execution);
    variance = wanted;
  }

  void halve(Shape first, const Execution& execution) {
    variance += step * step / 4;  // of the mean of two pixels
    step *= 2;
    const Shape shape{std::lround(first.rows / step), std::lround(first.columns / step)};
    for (Plane<float>* plane : {&pattern, &weights}) {
      Plane<float> half(shape);
      resample(std::as_const(*plane).view(), half.view(), execution);
      *plane = std::move(half);
    }
  }
};

}  // namespace

void granularity(View<const float> values, View<const std::uint8_t> region,
                 std::span<double> energies, const Granularity& options,
                 const Execution& execution) {
  require(values.data != nullptr && values.rows > 0 && values.columns > 0, "there are no values");
  require_mask(region, values.shape());
  require_within("sigma", options.sigma, 0.8, 2);
  require_within("blurred", options.blurred, 0, 0.1);
  ScaleSpace space{.pattern = {}, .weights = as_weights(region), .variance = options.blurred};
  space.pattern = pattern_within(values, space.weights);
  if (options.counted.data != nullptr) {
    require_mask(options.counted, values.shape());
    space.weights = as_weights(options.counted);
  }

  std::ranges::fill(energies, 0);
  double variance = options.sigma * options.sigma;
  space.blur_to(variance, execution);
  for (double& energy : energies) {
    // A blur as wide as the whole leaves under 1% of the longest wave that fits.
    if (std::sqrt(variance) > std::max<double>(longer(values.shape()), options.sigma)) break;
    const auto [rows, columns] = space.pattern.shape();
    const bool halves = variance >= kVarianceToHalve * space.step * space.step &&
                        std::min(rows, columns) >= kLeastSideToHalve;
    variance *= 2;
    space.blur_to(variance, execution);
    energy = deviation_of_difference(space.previous, space.pattern, space.weights);
    if (!halves) continue;
    // Halving blurs a little too, so it starts from the narrower Gaussian, and the rest is made up.
    std::swap(space.pattern, space.previous);
    space.variance = variance / 2;
    space.halve(values.shape(), execution);
    space.blur_to(variance, execution);
  }
}

}  // namespace striate
