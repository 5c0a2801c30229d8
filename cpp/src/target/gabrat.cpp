#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"
#include "striate/local.hpp"
#include "target/gabrat_kernels.hpp"
#include "target/picture.hpp"

namespace striate {
namespace target {
namespace {

constexpr double kSigma = 3;          // the scene is resampled to suit this size of filter
constexpr double kLargestSigma = 12;  // or, with fixed angles, any size up to this
constexpr int kHalfTurn = 180;
// A straight edge of the mask gives about 13. The middle of a one-pixel line gives nothing, and so
// has no direction.
constexpr float kLeastMaskResponse = 0.05F;
// Responses below this share of the values are rounding, not edges.
constexpr float kRounding = 1e-5F;

// Odd Gabor filters whose wave vectors divide the half turn evenly.
class OddFilters {
 public:
  // The square is cut at 4 sigma, where that favours no angle.
  OddFilters(double sigma, int count)
      : radius_(std::lround(4 * sigma)),
        square_{2 * radius_ + 1, round_up(2 * radius_ + 1, kMaxLanes)},
        count_(count),
        taps_(count * square_.size()) {
    const double frequency = 2 * std::numbers::pi / (3 * sigma + 0.5);  // as in micaToolbox
    for (int turn = 0; turn < count; ++turn) {
      const View<float> taps(&taps_[turn * square_.size()], square_);
      const std::complex<double> wave = std::polar(frequency, radians(turn));
      for (Index y = 0; y <= radius_; ++y) {
        for (Index x = -radius_; x <= radius_; ++x) {
          const double envelope = std::exp((x * x + y * y) / (-2 * sigma * sigma));
          const double tap = envelope * std::sin(wave.real() * x + wave.imag() * y);
          taps(radius_ + y, radius_ + x) = static_cast<float>(tap);
          taps(radius_ - y, radius_ - x) = static_cast<float>(-tap);
        }
      }
    }
  }

  [[nodiscard]] Index radius() const { return radius_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] double radians(int turn) const { return std::numbers::pi * turn / count_; }

  // A copy with room for a filter about every pixel, mirrored at the border.
  [[nodiscard]] Plane<float> padded(const Plane<float>& values) const {
    const auto [rows, columns] = values.shape();
    Plane<float> wider({rows + square_.rows - 1, columns + square_.columns - 1});
    for (Index y = 0; y < wider.shape().rows; ++y) {
      const float* row = &values(mirrored(y - radius_, rows), 0);
      std::copy_n(row, columns, &wider(y, radius_));
      for (Index x = 0; x < radius_; ++x) {
        wider(y, radius_ - 1 - x) = row[mirrored(x, columns)];
        wider(y, radius_ + columns + x) = row[mirrored(columns + x, columns)];
      }
    }
    return wider;
  }

  // Two filters at a point. Its own value is taken off, so that a flat patch gives exactly zero.
  [[nodiscard]] ResponsePair respond(const Plane<float>& wider, Point point, int first,
                                     int second) const {
    const View<const float> patch(&wider(point.row, point.column), square_, wider.shape().columns);
    const auto taps = [&](int turn) { return &taps_[(turn + count_) % count_ * square_.size()]; };
    return dispatch<GabRatKernels>([&](auto kernels) {
      return kernels.respond(patch, patch(radius_, radius_), taps(first), taps(second));
    });
  }

 private:
  Index radius_;
  Shape square_;
  int count_;
  List<float> taps_;
};

// The filter that answers most to the mask. If they turn with the outline, there is one for each
// degree: every fifteenth is tried, and then the neighbours of the best.
std::optional<int> outline_normal(const OddFilters& filters, const Plane<float>& mask, Point point,
                                  bool turning) {
  int best = 0;
  float strongest = 0;
  const auto consider = [&](int first, int second) {
    const ResponsePair sizes = filters.respond(mask, point, first, second);
    if (std::max(sizes.first, sizes.second) <= strongest) return;
    strongest = std::max(sizes.first, sizes.second);
    best = sizes.first >= sizes.second ? first : second;
  };
  const int spacing = turning ? 15 : 1;
  for (int turn = 0; turn < filters.count(); turn += 2 * spacing) consider(turn, turn + spacing);
  for (int step = turning ? 8 : 0; step > 0; step /= 2) consider(best - step, best + step);
  return strongest > kLeastMaskResponse ? std::optional(best) : std::nullopt;
}

// The target's pixels that have a side on the background, away from anything ignored.
List<Point> outline_points(const Picture& picture, Index radius) {
  const Shape shape = picture.target.shape();
  const Marks inside = mostly(picture.target, 0.5F);
  Marks hidden = marks_above(picture.ignored, 0);
  dilate(hidden, radius);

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

// Empty if no stretch of outline can be measured.
std::optional<double> mean_ratio(const Picture& picture, const OddFilters& filters, bool turning,
                                 const Execution& execution) {
  const Plane<float> mask = filters.padded(picture.target);
  const Plane<float> grey = filters.padded(picture.channels[0]);
  const auto ratio_at = [&](Point point) -> Ratio {
    const std::optional<int> normal = outline_normal(filters, mask, point, turning);
    if (!normal) return {};
    const auto [along, across] =
        filters.respond(grey, point, *normal, *normal + filters.count() / 2);
    const float noise = kRounding * std::abs(picture.channels[0](point.row, point.column));
    // A diagonal outline has fewer pixels for its length than a level one.
    const double radians = filters.radians(*normal);
    const double pixels = std::max(std::abs(std::cos(radians)), std::abs(std::sin(radians)));
    return {along + across > noise ? across / (along + across) : 0.5, turning ? 1 / pixels : 1};
  };

  constexpr Index kChunk = 256;
  const List<Point> points = outline_points(picture, filters.radius());
  List<Ratio> sums(ceil_div(std::ssize(points), kChunk));
  parallel_for(std::ssize(sums), execution, [&](Index chunk, int) {
    for (Index i = chunk * kChunk; i < std::min((chunk + 1) * kChunk, std::ssize(points)); ++i) {
      const Ratio ratio = ratio_at(points[i]);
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

  const double sigma = options.angles ? std::clamp(options.sigma, 1.0, kLargestSigma) : kSigma;
  const double step = options.sigma / sigma *
                      viewing.pixels_per_degree.value_or(kReferencePixelsPerDegree) /
                      kReferencePixelsPerDegree;
  const Region region = grown(layout.target_region(), (4 * sigma + 1) * step, scene.shape);
  const Shape shape = resampled_shape(region.shape, step);
  require_finite(scene, execution);
  const Survey levels = survey(cropped(scene, region), execution);
  const Picture picture = grey_picture(scene, levels, layout, region, shape, execution);
  std::optional<double> ratio;
  if (options.angles) {
    ratio = mean_ratio(picture, OddFilters(sigma, angles), false, execution);
  } else {
    static const OddFilters kByDegree(kSigma, kHalfTurn);
    ratio = mean_ratio(picture, kByDegree, true, execution);
  }
  if (!ratio) {
    refuse("GabRat has no outline to measure: the target is too small or thin at this scale, or ",
           "all of its outline is within 4 sigma of something ignored");
  }
  return *ratio;
}

}  // namespace striate
