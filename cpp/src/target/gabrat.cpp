#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/reductions.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"
#include "striate/local.hpp"
#include "target/picture.hpp"

namespace striate {
namespace target {
namespace {

constexpr double kSigma = 3;
constexpr double kWavelength = 9.5;
constexpr Index kRadius = 12;  // 4 sigma: cutting the square there favours no angle
constexpr Index kSide = 2 * kRadius + 1;
constexpr Index kTaps = round_up(kSide * kSide, kMaxLanes);
constexpr int kHalfTurn = 180;
constexpr double kRadiansPerDegree = std::numbers::pi / kHalfTurn;
// A straight edge of the mask gives about 13. The middle of a one-pixel line gives nothing, and so
// has no direction.
constexpr float kLeastMaskResponse = 0.05F;
// Responses below this share of the values are rounding, not edges.
constexpr float kRounding = 1e-5F;

using FilterTaps = std::array<float, kTaps>;

// One odd filter for each degree of its wave vector.
const std::vector<FilterTaps>& filters() {
  static const std::vector<FilterTaps> table = [] {
    std::vector<FilterTaps> all(kHalfTurn);
    for (int degrees = 0; degrees < kHalfTurn; ++degrees) {
      const double kx = 2 * std::numbers::pi / kWavelength * std::cos(degrees * kRadiansPerDegree);
      const double ky = 2 * std::numbers::pi / kWavelength * std::sin(degrees * kRadiansPerDegree);
      float* tap = all[degrees].data();
      for (Index y = -kRadius; y <= kRadius; ++y) {
        for (Index x = -kRadius; x <= kRadius; ++x) {
          const double envelope = std::exp((x * x + y * y) / (-2 * kSigma * kSigma));
          *tap++ = static_cast<float>(envelope * std::sin(kx * x + ky * y));
        }
      }
    }
    return all;
  }();
  return table;
}

// The values about a point, less the point's own, so that a flat patch gives exactly zero.
FilterTaps patch_at(const Plane<float>& values, Point point) {
  FilterTaps patch{};
  const auto [rows, columns] = values.shape();
  const float centre = values(point.row, point.column);
  for (Index y = 0; y < kSide; ++y) {
    const float* row = &values(mirrored(point.row + y - kRadius, rows), 0);
    float* to = &patch[y * kSide];
    if (point.column >= kRadius && point.column + kRadius < columns) {
      for (Index x = 0; x < kSide; ++x) to[x] = row[point.column + x - kRadius] - centre;
    } else {
      for (Index x = 0; x < kSide; ++x)
        to[x] = row[mirrored(point.column + x - kRadius, columns)] - centre;
    }
  }
  return patch;
}

float response(const FilterTaps& patch, int degrees) {
  const float* filter = filters()[(degrees + kHalfTurn) % kHalfTurn].data();
  return std::abs(static_cast<float>(dot_product(patch.data(), filter, kTaps)));
}

// The angle of the filter that answers most to the mask.
std::optional<int> outline_normal(const FilterTaps& mask, std::optional<int> angles) {
  int best = 0;
  float strongest = 0;
  const auto consider = [&](int degrees) {
    if (const float strength = response(mask, degrees); strength > strongest) {
      strongest = strength;
      best = degrees;
    }
  };
  const int spacing = kHalfTurn / angles.value_or(12);
  for (int degrees = 0; degrees < kHalfTurn; degrees += spacing) consider(degrees);
  for (int step = angles ? 0 : 8; step > 0; step /= 2) {
    const int from = best;
    consider(from - step);
    consider(from + step);
  }
  return strongest > kLeastMaskResponse ? std::optional(best) : std::nullopt;
}

// The target's pixels that have a side on the background, away from anything ignored.
List<Point> outline_points(const Picture& picture) {
  const Shape shape = picture.target.shape();
  const Marks inside = mostly(picture.target, 0.5F);
  Marks hidden = marks_above(picture.ignored, 0);
  dilate(hidden, kRadius);

  List<Point> all;
  List<Point> by_surround;
  const Region region = bounding_region(inside.view());
  for (Index y = region.top; y < bottom(region); ++y) {
    for (Index x = region.left; x < right(region); ++x) {
      if (inside(y, x) == 0 || hidden(y, x) != 0) continue;
      bool on_outline = false;
      bool on_surround = false;
      for (const Point next : {Point{y - 1, x}, {y + 1, x}, {y, x - 1}, {y, x + 1}}) {
        const Point at{mirrored(next.row, shape.rows), mirrored(next.column, shape.columns)};
        if (inside(at.row, at.column) != 0) continue;
        on_outline = true;
        on_surround = on_surround || picture.surround(at.row, at.column) > 0;
      }
      if (on_outline) all.push_back({y, x});
      if (on_surround) by_surround.push_back({y, x});
    }
  }
  return by_surround.empty() ? all : by_surround;
}

struct Ratio {
  double value = 0;
  double length = 0;  // of outline; 0 where it has no direction
};

Ratio ratio_at(const Picture& picture, Point point, std::optional<int> angles) {
  const std::optional<int> normal = outline_normal(patch_at(picture.target, point), angles);
  if (!normal) return {};
  const Plane<float>& grey = picture.channels[0];
  const FilterTaps patch = patch_at(grey, point);
  const double along = response(patch, *normal);
  const double across = response(patch, *normal + kHalfTurn / 2);
  const double noise = kRounding * std::abs(grey(point.row, point.column));
  // A diagonal outline has fewer pixels for its length than a level one.
  const double radians = *normal * kRadiansPerDegree;
  const double pixels = std::max(std::abs(std::cos(radians)), std::abs(std::sin(radians)));
  return {along + across > noise ? across / (along + across) : 0.5, angles ? 1 : 1 / pixels};
}

// Empty if no stretch of outline can be measured.
std::optional<double> mean_ratio(const Picture& picture, std::optional<int> angles,
                                 const Execution& execution) {
  constexpr Index kChunk = 256;
  const List<Point> points = outline_points(picture);
  List<Ratio> sums(ceil_div(std::ssize(points), kChunk));
  parallel_for(std::ssize(sums), execution, [&](Index chunk, int) {
    for (Index i = chunk * kChunk; i < std::min((chunk + 1) * kChunk, std::ssize(points)); ++i) {
      const Ratio ratio = ratio_at(picture, points[i], angles);
      sums[chunk].value += ratio.value * ratio.length;
      sums[chunk].length += ratio.length;
    }
  });
  Ratio total;
  for (const Ratio& sum : sums) total = {total.value + sum.value, total.length + sum.length};
  return total.length > 0 ? std::optional(total.value / total.length) : std::nullopt;
}

}  // namespace
}  // namespace target

double gabrat(const Image& scene, Mask target, const GabRatOptions& options, const Viewing& viewing,
              const Execution& execution) {
  using namespace striate::target;
  const Layout layout(scene.shape, target, viewing);
  require_within("sigma", options.sigma, 0.5, 1000);
  const int angles = options.angles.value_or(kHalfTurn);
  require(angles > 0 && angles % 2 == 0 && kHalfTurn % angles == 0,
          "angles must be an even divisor of 180, such as 4, 6 or 12, not ", angles);

  const double step = options.sigma / kSigma *
                      viewing.pixels_per_degree.value_or(kReferencePixelsPerDegree) /
                      kReferencePixelsPerDegree;
  const Region region = grown(layout.target_region(), (kRadius + 1) * step, scene.shape);
  const Shape shape = resampled_shape(region.shape, step);
  require_finite(scene, execution);
  const Survey levels = survey(cropped(scene, region), execution);
  const Picture picture = grey_picture(scene, levels, layout, region, shape, execution);
  const std::optional<double> ratio = mean_ratio(picture, options.angles, execution);
  if (!ratio) {
    refuse("GabRat has no outline to measure: the target is too small or thin at this scale, or ",
           "all of its outline is within 4 sigma of something ignored");
  }
  return *ratio;
}

}  // namespace striate
