#include "striate/quad_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "gtt/light.hpp"
#include "image/blur.hpp"
#include "image/pixels.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

// A blurred pixel that owes more than this to clipped or missing ones is left out too.
constexpr float kLeftOutShare = 0.05F;

void check_tree_options(const Image& image, const QuadTreeOptions& options) {
  require_pixels(image);
  require_within("levels", options.levels, 1, 16);
  require_within("the point spread", options.point_spread, 0.1, 16);
  require_within("the added blur", options.blur, 0, 16);
  if (options.missing.data != nullptr) require_mask(options.missing, image.shape);
}

// `planes` holds the image, and room for the coarser levels after it.
void grow(float* planes, const std::vector<View<const float>>& levels,
          const QuadTreeOptions& options, const Execution& execution) {
  if (options.blur > 0) {
    const Buffer<float> unblurred(levels[0].rows * levels[0].columns);
    std::copy_n(planes, levels[0].rows * levels[0].columns, unblurred.data());
    blur<1>({unblurred.data(), levels[0].shape()}, options.blur, {planes, levels[0].shape()},
            execution);
  }
  const double sigma = std::sqrt(3.0) * std::hypot(options.point_spread, options.blur);
  for (Index level = 0; level + 1 < std::ssize(levels); ++level) {
    float* next = planes + levels[level].rows * levels[level].columns;
    blur<2>({planes, levels[level].shape()}, sigma, {next, levels[level + 1].shape()}, execution);
    planes = next;
  }
}

void take_logarithm(std::span<float> light, bool negate, const Execution& execution) {
  const float sign = negate ? -1 : 1;
  for_runs(std::ssize(light), Index{1} << 16, execution, [&](Index first, Index last, int) {
    for (float& value : light.subspan(first, last - first)) {
      value = value > 0 ? sign * std::log(value) : std::numeric_limits<float>::quiet_NaN();
    }
  });
}

}  // namespace

QuadTree::QuadTree(const Image& image, const QuadTreeOptions& options, const Execution& execution) {
  check_tree_options(image, options);
  const auto side = [](Index full, int level) { return ((full - 1) >> level) + 1; };
  Index size = 0;
  for (int level = 0; level < options.levels; ++level) {
    size += side(image.shape.rows, level) * side(image.shape.columns, level);
  }
  const auto storage = std::make_shared<Buffer<float>>(size);
  pixels_ = {storage, storage->data()};
  float* light = storage->data();
  const float* first = light;
  for (int level = 0; level < options.levels; ++level) {
    levels_.emplace_back(first,
                         Shape{side(image.shape.rows, level), side(image.shape.columns, level)});
    first += levels_.back().rows * levels_.back().columns;
  }

  const Buffer<float> left_out(size);
  const bool some_left_out = recover_light(image, options, {light, image.shape},
                                           {left_out.data(), image.shape}, execution);
  grow(light, levels_, options, execution);
  if (options.logarithm) take_logarithm({light, light + size}, options.negate, execution);
  if (!some_left_out) return;
  grow(left_out.data(), levels_, options, execution);
  for (Index i = 0; i < size; ++i) {
    light[i] = left_out[i] > kLeftOutShare ? std::numeric_limits<float>::quiet_NaN() : light[i];
  }
}

}  // namespace striate
