// Finding a target from its empty scene.
#include <algorithm>
#include <cmath>

#include "image/morphology.hpp"
#include "image/pixels.hpp"
#include "image/reductions.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "target/layout.hpp"

namespace striate {
namespace {

// A pixel has changed if it differs by this many times the median, which measures compression
// noise, and by this share of the largest difference, which passes over ringing beside the target.
constexpr float kTimesNoise = 8;
constexpr float kShareOfLargest = 0.08F;
constexpr double kNoiseSamples = 1024;
constexpr double kSpeckShare = 0.05;
constexpr Index kGapReach = 2;
// Amid noise, changes that fill less of their bounding region than this are not one target.
constexpr double kLeastFill = 0.1;

// Each pixel's largest difference in any channel; 0 where it is ignored.
Plane<float> differences(const Image& scene, const Image& empty, Mask ignore,
                         const Execution& execution) {
  // One offset and one scale for both, in which float32 holds their differences.
  const Survey levels = robust_survey(scene, execution);
  const auto channel = [](const Image& image, int c) {
    return channel_of(image, image.colour ? c : 0);
  };
  Plane<float> gaps(scene.shape);
  for_rows(scene.shape, execution, [&](Index y, int) {
    Plane<float> rows({2, scene.shape.columns});
    for (int c = 0; c < (scene.colour || empty.colour ? 3 : 1); ++c) {
      read_row(channel(scene, c), y, levels, &rows(0, 0));
      read_row(channel(empty, c), y, levels, &rows(1, 0));
      for (Index x = 0; x < scene.shape.columns; ++x) {
        gaps(y, x) = std::max(gaps(y, x), std::abs(rows(0, x) - rows(1, x)));
      }
    }
    for (Index x = 0; x < scene.shape.columns && ignore.data != nullptr; ++x) {
      if (ignore(y, x) != 0) gaps(y, x) = 0;
    }
  });
  return gaps;
}

float typical_difference(const Plane<float>& gaps) {
  // An odd step does not lock on to a JPEG's blocks.
  const Index step = static_cast<Index>(std::sqrt(gaps.size() / kNoiseSamples)) | 1;
  List<float> samples;
  for (Index y = 0; y < gaps.shape().rows; y += step) {
    for (Index x = 0; x < gaps.shape().columns; x += step) samples.push_back(gaps(y, x));
  }
  const auto median = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, median);
  return *median;
}

}  // namespace

bool changed_mask(const Image& scene, const Image& empty, View<std::uint8_t> out, Mask ignore,
                  const Execution& execution) {
  require_apart(scene, out);
  require_apart(empty, out);
  require_finite(empty, execution);
  require(scene.shape == empty.shape, "the scene has size ", scene.shape,
          ", but the empty scene has size ", empty.shape);
  target::require_fit(ignore, scene.shape, "the mask of things to ignore");
  require_planes(Stack(out, 1, 0), 1, scene.shape);

  const Plane<float> gaps = differences(scene, empty, ignore, execution);
  const float above_noise = kTimesNoise * typical_difference(gaps);
  const float above_ringing = kShareOfLargest * peak_of(&gaps[0], gaps.size());
  const Marks changed = marks_above(gaps, std::max(above_noise, above_ringing));
  for (Index y = 0; y < out.rows; ++y) std::fill_n(out.row(y), out.columns, std::uint8_t{0});
  const auto [top, left, shape] = bounding_region(changed.view());
  if (shape.size() == 0) return false;

  // Parts of a camouflaged target match what lay beneath it.
  Marks marks({shape.rows + 2 * kGapReach, shape.columns + 2 * kGapReach});
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(&changed(top + y, left), shape.columns, &marks(y + kGapReach, kGapReach));
  }
  close_gaps(marks, kGapReach, execution);
  fill_holes(marks, execution);
  drop_specks(marks, kSpeckShare, execution);
  const auto area = static_cast<double>(std::count(&marks[0], &marks[0] + marks.size(), 1));
  const auto extent = static_cast<double>(bounding_region(marks.view()).shape.size());
  if (above_noise > above_ringing && area < kLeastFill * extent) return false;
  for (Index y = 0; y < shape.rows; ++y) {
    std::copy_n(&marks(y + kGapReach, kGapReach), shape.columns, &out(top + y, left));
  }
  return true;
}

}  // namespace striate
