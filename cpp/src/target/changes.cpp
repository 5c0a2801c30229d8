// Finding a target from its empty scene.
#include <algorithm>
#include <cmath>

#include "runtime/parallel.hpp"
#include "runtime/pixels.hpp"
#include "runtime/require.hpp"
#include "target/blobs.hpp"
#include "target/kernels.hpp"
#include "target/layout.hpp"

namespace striate {
namespace {

using namespace striate::target;

// A pixel has changed if it differs by this many times the median, which measures compression
// noise, and by this share of the largest difference, which passes over ringing beside the target.
constexpr float kTimesNoise = 8;
constexpr float kShareOfLargest = 0.08F;
constexpr double kNoiseSamples = 4096;
constexpr double kSpeckShare = 0.05;

// Units that suit both images.
Survey shared_levels(const Image& scene, const Image& empty, const Execution& execution) {
  if (holds_integers(scene) && holds_integers(empty)) return {};
  const Survey with = robust_survey(scene, execution);
  const Survey without = survey(empty, execution);
  const double reach = std::max(std::max(with.high, without.high) - with.mean,
                                with.mean - std::min(with.low, without.low));
  return {.mean = with.mean, .scale = reach > 1e-300 ? reach : 1};
}

// Rows of the largest difference over the channels, computed when they are asked for.
class Differences {
 public:
  Differences(const Image& scene, const Image& empty, Mask ignore, const Execution& execution)
      : pair_{scene, empty},
        levels_(shared_levels(scene, empty, execution)),
        ignore_(ignore),
        rows_({3 * Index{worker_count(execution)}, 3 * scene.shape.columns}) {
    for (Image& image : pair_) {
      if (!image.colour) image.channel_stride = 0;
      image.colour = scene.colour || empty.colour;
    }
  }

  const float* row(Index y, int worker) {
    const Index columns = pair_[0].shape.columns;
    float* rows[3];
    for (Index i = 0; i < 3; ++i) rows[i] = &rows_(3 * Index{worker} + i, 0);
    for (int i = 0; i < 2; ++i) read_channels(pair_[i], y, levels_, rows[i]);
    dispatch<Kernels>(
        [&](auto k) { k.difference(rows[0], rows[1], pair_[0].colour ? 3 : 1, columns, rows[2]); });
    for (Index x = 0; ignore_.data != nullptr && x < columns; ++x) {
      rows[2][x] = ignore_(y, x) != 0 ? 0 : rows[2][x];
    }
    return rows[2];
  }

 private:
  Image pair_[2];
  Survey levels_;
  Mask ignore_;
  Grid<float> rows_;
};

void mark_changes(Differences& differences, View<std::uint8_t> out, const Execution& execution) {
  // An odd step does not lock on to a JPEG's blocks.
  const Index step = static_cast<Index>(std::sqrt(out.shape().size() / kNoiseSamples)) | 1;
  Grid<float> samples({ceil_div(out.rows, step), ceil_div(out.columns, step)});
  List<float> largest(out.rows);
  for_rows(out.shape(), execution, [&](Index y, int worker) {
    const float* row = differences.row(y, worker);
    largest[y] = dispatch<Kernels>([&](auto k) { return k.largest(row, out.columns); });
    for (Index i = 0; y % step == 0 && i * step < out.columns; ++i)
      samples(y / step, i) = row[i * step];
  });
  float* median = &samples[samples.size() / 2];
  std::nth_element(&samples[0], median, &samples[0] + samples.size());
  const float least = std::max(kTimesNoise * *median, kShareOfLargest * std::ranges::max(largest));

  for_rows(out.shape(), execution, [&](Index y, int worker) {
    std::fill_n(out.row(y), out.columns, std::uint8_t{0});
    if (largest[y] <= least) return;
    const float* row = differences.row(y, worker);
    dispatch<Kernels>([&](auto k) { k.mark_above(row, least, out.columns, out.row(y)); });
  });
}

}  // namespace

bool changed_mask(const Image& scene, const Image& empty, View<std::uint8_t> out, Mask ignore,
                  const Execution& execution) {
  require_pixels(scene);
  require_pixels(empty);
  require(scene.shape == empty.shape, "the scene has size ", scene.shape,
          ", but the empty scene has size ", empty.shape);
  require_fit(ignore, scene.shape, "the mask of things to ignore");
  require_planes(Stack(out, 1, 0), 1, scene.shape);
  Differences differences(scene, empty, ignore, execution);
  mark_changes(differences, out, execution);
  const auto [top, left, shape] = bounding_region(out);
  if (shape.size() == 0) return false;

  // Parts of a camouflaged target match what lay beneath it.
  Marks marks({shape.rows + 2 * kBlobMargin, shape.columns + 2 * kBlobMargin});
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(&out(top + y, left), shape.columns, &marks(y + kBlobMargin, kBlobMargin));
  }
  close_gaps(marks, execution);
  drop_specks(marks, kSpeckShare, execution);
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(&marks(y + kBlobMargin, kBlobMargin), shape.columns, &out(top + y, left));
  }
  return true;
}

}  // namespace striate
