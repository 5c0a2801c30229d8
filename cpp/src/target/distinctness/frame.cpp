#include "target/distinctness/frame.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/colour.hpp"
#include "image/fill.hpp"
#include "image/reductions.hpp"
#include "runtime/require.hpp"

namespace striate::target {
namespace {

// A large target keeps the detail of a scene this many pixels wide, up to this radius.
constexpr double kDetailedSide = 500;
constexpr double kLargestRadius = 40;
// Steps below 1 enlarge. One below the first of these would show nothing more, and one above the
// second would only blur.
constexpr double kLeastStep = 0.25;
constexpr double kSlightZoom = 0.9;
// The side of a window, in target radii.
constexpr double kWindowSide = 48;
// What a scene's longer side may span, in degrees.
constexpr double kLeastSpan = 0.01;
constexpr double kMostSpan = 360;
// Keeps a target's light finite on a black surround, as a share of the target's own.
constexpr double kLeastAdaptation = 1e-3;
// A pixel's colour is the surround's when that covers this much of it.
constexpr float kWhollySurround = 0.9F;

// Continues the picture smoothly over what is ignored, and over what lies outside the surround and
// is not beside the target, whose outline the filters need. Returns the pixels that it filled.
Marks fill_unseen(Picture& light, double radius, const Execution& execution) {
  Marks beside = marks_above(light.target, 0);
  dilate(beside, std::lround(kFilterReach * radius));
  const Marks outside = light.outside();
  Marks seen(outside.shape());
  for (Index i = 0; i < seen.size(); ++i) {
    seen[i] = light.ignored[i] < 0.999F && (outside[i] == 0 || beside[i] != 0) ? 1 : 0;
  }
  for (Plane<float>& channel : light.channels) {
    fill_gaps({channel.view(), 1, 0}, seen.view(), execution);
  }
  for (Index i = 0; i < seen.size(); ++i) seen[i] ^= 1;
  return seen;
}

// The power mean of the surround's luminance with exponent 8, which the brightest few per cent set.
float highlights(const Picture& picture) {
  const List<Plane<float>>& light = picture.channels;
  Plane<float> powers(picture.surround.shape());
  for (Index i = 0, size = powers.size(); i < size; ++i) {
    float value = 0;
    for (int c = 0; c < 3; ++c) value += static_cast<float>(kLuminance[c]) * light[c][i];
    value = std::min(std::max(value, 1e-3F), 1e3F);  // so that its power is an ordinary float
    for (int k = 0; k < 3; ++k) value *= value;
    powers[i] = value;
  }
  return static_cast<float>(
      std::max(std::pow(WeightedMean(picture.surround)(&powers[0]), 1.0 / 8), 1.0));
}

// Filled pixels have no edges, which also weakens the edges beside them.
Marks clear_surround(const Marks& surround, Marks filled, double radius) {
  dilate(filled, std::lround(kFilterReach * radius / 3));
  Marks clear(surround.shape());
  std::transform(&filled[0], &filled[0] + filled.size(), &surround[0], &clear[0], std::less<>());
  return bounding_region(clear.view()).shape.size() > 0 ? clear : surround;
}

}  // namespace

Zoom::Zoom(double area, Shape extent, Shape scene) {
  const double own_radius = std::sqrt(area / std::numbers::pi);
  step = std::clamp(std::max(longer(scene) / kDetailedSide, 1.0), own_radius / kLargestRadius,
                    own_radius / kUsualRadius);
  if (step >= kSlightZoom && step < 1) step = 1;
  // A long, thin or scattered target must still leave room in the window.
  step = std::max({step, kLeastStep, longer(extent) / ((kWindowSide - 12) * kUsualRadius)});
  radius = std::max(own_radius / step, kSlightZoom * kUsualRadius);
}

double Zoom::window_side() const { return kWindowSide * radius * step; }

double Zoom::block_side() const { return (kWindowSide - 12) * radius * step; }

Region Zoom::window_about(const Region& middle, const Layout& layout) const {
  const Region limit = grown(layout.window(), kFilterReach * radius * step, layout.scene());
  const auto side = static_cast<Index>(std::ceil(window_side()));
  const Shape shape{std::min(side, limit.shape.rows), std::min(side, limit.shape.columns)};
  return {std::clamp(middle.top + (middle.shape.rows - shape.rows) / 2, limit.top,
                     bottom(limit) - shape.rows),
          std::clamp(middle.left + (middle.shape.columns - shape.columns) / 2, limit.left,
                     right(limit) - shape.columns),
          shape};
}

void require_viewable(const Layout& layout, const Viewing& viewing) {
  const double span = longer(layout.window().shape) / layout.pixels_per_degree();
  require(span >= kLeastSpan && span <= kMostSpan, "at ", layout.pixels_per_degree(),
          " pixels per degree the scene spans ", span, " degrees, and the limits are ", kLeastSpan,
          " and ", kMostSpan, "; check pixels_per_degree");
  if (!viewing.fixation) return;
  const auto [x, y] = *viewing.fixation;
  const auto [rows, columns] = layout.scene();
  require(x >= -0.5 && x <= columns && y >= -0.5 && y <= rows, "the fixation x=", x, ", y=", y,
          " lies outside the scene, which is ", columns, " wide and ", rows, " high");
}

Frame::Frame(const LightReader& reader, bool colour, const Layout& layout, const Region& window,
             const Zoom& zoom, const Execution& execution)
    : region(window),
      shape(resampled_shape(window.shape, zoom.step)),
      radius(zoom.radius),
      pixels_per_degree(layout.pixels_per_degree() *
                        std::sqrt(static_cast<double>(shape.size()) / window.shape.size())) {
  const auto read = [&](Index y, int channel, float* out) {
    reader.read(region.top + y, region.left, region.shape.columns, channel, out);
  };
  picture = make_picture(layout, region, shape, colour ? 3 : 1, std::cref(read), execution);
  surround = mostly(picture.surround, kWhollySurround);
  clear = layout.has_unseen()
              ? clear_surround(surround, fill_unseen(picture, radius, execution), radius)
              : surround;
  while (picture.channels.size() < 3) picture.channels.push_back(picture.channels[0]);

  const WeightedMean over_surround(picture.surround);
  const WeightedMean over_target(picture.target);
  double luminance = 0;
  double target_luminance = 0;
  for (int c = 0; c < 3; ++c) {
    luminance += kLuminance[c] * over_surround(&picture.channels[c][0]);
    target_luminance += kLuminance[c] * over_target(&picture.channels[c][0]);
  }
  gain = static_cast<float>(1 / std::max({luminance, kLeastAdaptation * target_luminance, 1e-12}));
  for (Plane<float>& channel : picture.channels) {
    Eigen::Map<Eigen::ArrayXf>(&channel[0], channel.size()) *= gain;
  }
  white = highlights(picture);
}

double Frame::row_of(double y) const { return (y - region.top) * shape.rows / region.shape.rows; }

double Frame::column_of(double x) const {
  return (x - region.left) * shape.columns / region.shape.columns;
}

bool Frame::holds(double y, double x) const {
  return y >= region.top && y <= bottom(region) && x >= region.left && x <= right(region);
}

bool Frame::has_surround() const { return bounding_region(surround.view()).shape.size() > 0; }

Scenery Frame::scenery(List<Plane<float>> light, const Execution& execution) const {
  return {looks_of(std::move(light), white, radius, execution), surround, clear, radius, execution};
}

}  // namespace striate::target
