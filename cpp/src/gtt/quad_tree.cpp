#include "striate/quad_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gtt/blend.hpp"
#include "gtt/light.hpp"
#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// A pixel that owes more than this to clipped ones is clipped.
constexpr float kClippedShare = 0.05F;

constexpr Index kRowsPerTask = 32;

struct Workspace {
  Buffer<float> clipped;
  Buffer<float> unblurred;
};

void check(const Image& image, const QuadTreeOptions& options) {
  require_pixels(image);
  require_within("levels", options.levels, 1, 16);
  require_within("the point spread", options.point_spread, 0.1, 16);
  require_within("the added blur", options.blur, 0, 16);
}

std::vector<float> gaussian(double sigma) {
  const auto radius = static_cast<Index>(std::ceil(3.5 * sigma));
  std::vector<float> taps;
  double total = 0;
  for (Index i = -radius; i <= radius; ++i) {
    taps.push_back(
        static_cast<float>(std::exp(-0.5 * std::pow(static_cast<double>(i) / sigma, 2))));
    total += taps.back();
  }
  for (float& tap : taps) tap = static_cast<float>(tap / total);
  return taps;
}

// Blurs, and keeps every `kStep`th pixel. Only the kept pixels are computed.
template <Index kStep>
void blur(const float* in, Index rows, Index columns, double sigma, float* out,
          const Execution& execution) {
  const std::vector<float> taps = gaussian(sigma);
  const Index count = std::ssize(taps);
  const Index radius = count / 2;
  const Index out_rows = ceil_div(rows, kStep);
  const Index out_columns = ceil_div(columns, kStep);
  const Index length = out_columns + 2 * radius / kStep + 1;
  parallel_for(ceil_div(out_rows, kRowsPerTask), execution, [&](Index task, int) {
    std::vector<const float*> sources(count);
    std::vector<float> line(kStep * length);    // Blurred vertically, with its reflections.
    std::vector<float> phases(kStep * length);  // Its even pixels, then its odd ones.
    const auto blend = [&](Index size, float* to) {
      dispatch<BlendKernels>(
          [&](auto k) { k.blend(sources.data(), taps.data(), count, size, to); });
    };
    for (Index row = task * kRowsPerTask; row < std::min(out_rows, (task + 1) * kRowsPerTask);
         ++row) {
      for (Index k = 0; k < count; ++k) {
        sources[k] = in + mirrored(kStep * row + k - radius, rows) * columns;
      }
      float* inside = line.data() + radius;
      blend(columns, inside);
      for (Index i = 1; i <= radius; ++i) {
        inside[-i] = inside[mirrored(-i, columns)];
        inside[columns - 1 + i] = inside[mirrored(columns - 1 + i, columns)];
      }
      for (Index i = 0; i < length; ++i) {
        for (Index phase = 0; phase < kStep; ++phase) {
          phases[phase * length + i] = line[kStep * i + phase];
        }
      }
      for (Index k = 0; k < count; ++k) sources[k] = &phases[k % kStep * length + k / kStep];
      blend(out_columns, out + row * out_columns);
    }
  });
}

// `planes` holds the image, and room for the coarser levels after it.
void grow(float* planes, const std::vector<View<const float>>& levels,
          const QuadTreeOptions& options, Buffer<float>& unblurred, const Execution& execution) {
  if (options.blur > 0) {
    unblurred.reserve(levels[0].rows * levels[0].columns);
    std::copy_n(planes, levels[0].rows * levels[0].columns, unblurred.data());
    blur<1>(unblurred.data(), levels[0].rows, levels[0].columns, options.blur, planes, execution);
  }
  const double sigma = std::sqrt(3.0) * std::hypot(options.point_spread, options.blur);
  for (Index level = 0; level + 1 < std::ssize(levels); ++level) {
    float* next = planes + levels[level].rows * levels[level].columns;
    blur<2>(planes, levels[level].rows, levels[level].columns, sigma, next, execution);
    planes = next;
  }
}

}  // namespace

QuadTree::QuadTree(const Image& image, const QuadTreeOptions& options, const Execution& execution) {
  check(image, options);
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

  const Lease<Workspace> workspace;
  workspace->clipped.reserve(size);
  float* clipped = workspace->clipped.data();
  const bool clipping = recover_light(image, options, light, clipped, execution);
  grow(light, levels_, options, workspace->unblurred, execution);
  if (!clipping) return;
  grow(clipped, levels_, options, workspace->unblurred, execution);
  for (Index i = 0; i < size; ++i) {
    light[i] = clipped[i] > kClippedShare ? std::numeric_limits<float>::quiet_NaN() : light[i];
  }
}

}  // namespace striate
