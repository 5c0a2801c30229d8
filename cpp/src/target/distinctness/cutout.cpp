#include "target/distinctness/cutout.hpp"

#include <algorithm>
#include <cmath>

#include "image/resample.hpp"
#include "runtime/require.hpp"
#include "target/distinctness/parts.hpp"

namespace striate::target {
namespace {

constexpr Thinning kStickerThinning{.gap = kMaskGap, .colours = 320, .outline = 128, .near = 600};

Plane<float> copy_of(View<const float> view) {
  Plane<float> copy(view.shape());
  for (Index y = 0; y < view.rows; ++y) std::copy_n(view.row(y), view.columns, &copy(y, 0));
  return copy;
}

// The layers turned about their centre and reduced by `step`, with the same centre.
Layers turned(const Layers& layers, double radians, double step) {
  // Turning takes the nearest pixel, on a grid twice as fine. That keeps the finest pattern, which
  // interpolation would blur by more at some angles than at others.
  const Shape shape = layers[0].shape();
  const auto side = static_cast<Index>(std::ceil(std::hypot(shape.rows, shape.columns) / step));
  // Even margins keep the pixels of an upright cut-out whole, if the step allows it.
  const auto padded = [&](Index length) { return side + (side + std::lround(length / step)) % 2; };
  const Shape room{padded(shape.rows), padded(shape.columns)};
  const auto fineness = static_cast<Index>(std::ceil(2 * step));
  const Shape fine{fineness * room.rows, fineness * room.columns};
  const double cosine = step / fineness * std::cos(radians);
  const double sine = step / fineness * std::sin(radians);
  const auto source = [&](Index y, View<float> out) {
    const double down = y - (fine.rows - 1) / 2.0;
    for (Index x = 0; x < fine.columns; ++x) {
      const double across = x - (fine.columns - 1) / 2.0;
      const Spot from{std::lround((shape.rows - 1) / 2.0 + cosine * down + sine * across),
                      std::lround((shape.columns - 1) / 2.0 + cosine * across - sine * down)};
      for (int k = 0; k < 4; ++k) out(k, x) = from.within(shape) ? layers[k](from.y, from.x) : 0;
    }
  };
  Layers result;
  std::array<View<float>, 4> views;
  for (int k = 0; k < 4; ++k) {
    result[k] = Plane<float>(room);
    views[k] = result[k].view();
  }
  resample(fine, std::cref(source), views, {.threads = 1});

  // Cuts as much of the clear border as keeps the centre where it is.
  const Region box = bounding_region(marks_above(result[3], 0).view());
  require(box.shape.size() > 0, "the cut-out is too thin to be turned");
  const Index top = std::min(box.top, room.rows - bottom(box));
  const Index left = std::min(box.left, room.columns - right(box));
  const Region kept{top, left, {room.rows - 2 * top, room.columns - 2 * left}};
  for (Plane<float>& layer : result) layer = copy_of(cropped(layer.view(), kept));
  return result;
}

}  // namespace

Region opaque_region(View<const float> opacity) {
  const Plane<float> values = copy_of(opacity);
  for (Index i = 0; i < values.size(); ++i) require_within("opacity", values[i], 0, 1);
  const Region region = bounding_region(marks_above(values, 0).view());
  require(region.shape.size() > 0, "the cut-out is empty: all of it is transparent");
  return region;
}

Layers layers_of(const Cutout& cutout, Encoding encoding, const LightReader& background,
                 const Execution& execution) {
  require(cutout.opacity.shape() == cutout.image.shape, "the cut-out has size ", cutout.image.shape,
          ", but its opacity has size ", cutout.opacity.shape());
  const LightReader reader(cutout.image, encoding == Encoding::srgb, execution);
  const auto scale = static_cast<float>(std::min(reader.white() / background.white(), 1e12));
  const Region region = opaque_region(cutout.opacity);
  Layers layers;
  layers[3] = copy_of(cropped(cutout.opacity, region));
  for (int c = 0; c < 3; ++c) {
    layers[c] = Plane<float>(region.shape);
    for (Index y = 0; y < region.shape.rows; ++y) {
      reader.read(region.top + y, region.left, region.shape.columns, cutout.image.colour ? c : 0,
                  &layers[c](y, 0));
    }
    for (Index i = 0; i < layers[c].size(); ++i) layers[c][i] *= scale * layers[3][i];
  }
  return layers;
}

Sticker::Sticker(const Layers& layers, double radians, double step, double radius)
    : layers_(turned(layers, radians, step)),
      footprint_(layers_[3].view(), radius, kStickerThinning) {}

Parts Sticker::parts_at(const Frame& frame, const Scenery& scenery, Spot corner) const {
  // Only the target's own neighbourhood needs filtering again.
  const Region region =
      grown({corner.y, corner.x, footprint_.shape}, kFilterReach * frame.radius, frame.shape);
  const Spot inner = corner - Spot{region.top, region.left};
  const Spot first{std::max<Index>(-inner.y, 0), std::max<Index>(-inner.x, 0)};
  const Spot end{std::min(footprint_.shape.rows, region.shape.rows - inner.y),
                 std::min(footprint_.shape.columns, region.shape.columns - inner.x)};
  List<Plane<float>> light;
  for (int c = 0; c < 3; ++c) {
    light.push_back(copy_of(cropped(frame.picture.channels[c].view(), region)));
    for (Index y = first.y; y < end.y; ++y) {
      for (Index x = first.x; x < end.x; ++x) {
        float& value = light[c](inner.y + y, inner.x + x);
        value = frame.gain * layers_[c](y, x) + std::max(1 - layers_[3](y, x), 0.F) * value;
      }
    }
  }
  const Plane<Look> looks = looks_of(std::move(light), frame.white, frame.radius, {.threads = 1});
  return parts_of(scenery, {footprint_, corner, looks, inner}, frame.pixels_per_degree);
}

}  // namespace striate::target
