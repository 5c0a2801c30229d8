// The distinctness of one target whose mask is given:
//
//   1. frame.hpp      cut out a window, scale it to the target's size, and adapt to its light;
//   2. looks.hpp      find each pixel's opponent colour and edges;
//   3. scenery.hpp    sum the scene up as parcels, a palette and target-sized patches;
//   4. footprint.hpp  list the pixels in, on and around the target;
//   5. context.hpp    weigh the palette and the patches by nearness, and by likeness of ground;
//   6. parts.hpp      compare the target with them.
//
// places.cpp does steps 1 to 4 once, and repeats the last two at every place.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/require.hpp"
#include "target/distinctness/frame.hpp"
#include "target/distinctness/parts.hpp"
#include "target/distinctness/weights.hpp"

namespace striate {
namespace target {
namespace {

// Enough to keep every pixel of a target of the usual radius.
constexpr Thinning kMaskThinning{.gap = kMaskGap, .colours = 2048, .outline = 1024, .near = 8192};

// The area and the centroid of the target's pixels that are not ignored.
struct Mass {
  explicit Mass(const Layout& layout) {
    const Region box = layout.target_region();
    List<Role> roles(box.shape.columns);
    for (Index row = box.top; row < bottom(box); ++row) {
      layout.roles(row, box.left, box.shape.columns, roles.data());
      Index count = 0;
      Index columns = 0;
      for (Index i = 0; i < box.shape.columns; ++i) {
        count += roles[i] == Role::target ? 1 : 0;
        columns += roles[i] == Role::target ? box.left + i : 0;
      }
      area += static_cast<double>(count);
      y += static_cast<double>(count * row);
      x += static_cast<double>(columns);
    }
    y /= area;
    x /= area;
  }

  double area = 0;
  double y = 0;
  double x = 0;
};

// Where the target meets something ignored, its outline is not its own.
void drop_hidden_outline(Footprint& footprint, Spot corner, const Picture& picture) {
  Marks hidden = marks_above(picture.ignored, 0);
  dilate(hidden, 2);
  std::erase_if(footprint.outline, [&](const Footprint::Edge& edge) {
    const Spot at = corner + edge.spot;
    return hidden(at.y, at.x) != 0;
  });
}

void show_frame(const Frame& frame, const DistinctnessMaps& maps) {
  const Shape shape = frame.shape;
  require(maps.light.planes == 3 && maps.light.shape() == shape && maps.rarity.shape() == shape &&
              maps.roles.shape() == shape,
          "the maps must be ", shape, ", with three planes of light");
  const Marks target = mostly(frame.picture.target, kWhollyTarget);
  for (Index y = 0; y < shape.rows; ++y) {
    for (int c = 0; c < 3; ++c) {
      std::copy_n(&frame.picture.channels[c](y, 0), shape.columns, maps.light[c].row(y));
    }
    for (Index x = 0; x < shape.columns; ++x) {
      Role role = frame.picture.ignored(y, x) > 0.5F ? Role::ignored : Role::other;
      if (frame.surround(y, x) != 0) role = Role::surround;
      maps.roles(y, x) = target(y, x) != 0 ? Role::target : role;
    }
  }
}

}  // namespace
}  // namespace target

Shape distinctness_shape(Shape scene, Mask target, const Viewing& viewing) {
  using namespace striate::target;
  const Layout layout(scene, target, viewing);
  const Zoom zoom(Mass(layout).area, layout.target_region().shape, scene);
  return resampled_shape(zoom.window_about(layout.target_region(), layout).shape, zoom.step);
}

Parts distinctness_parts(const Image& scene, Mask target, Encoding encoding, const Viewing& viewing,
                         const DistinctnessMaps* maps, const Execution& execution) {
  using namespace striate::target;
  const Layout layout(scene.shape, target, viewing);
  require_viewable(layout, viewing);
  const Mass mass(layout);
  const Zoom zoom(mass.area, layout.target_region().shape, scene.shape);
  const LightReader reader(scene, encoding == Encoding::srgb, execution);
  Frame frame(reader, scene.colour, layout, zoom.window_about(layout.target_region(), layout), zoom,
              execution);
  require(frame.has_surround(), "no surround lies near enough to the target to compare it against");
  if (maps != nullptr) show_frame(frame, *maps);

  const Scenery scenery = frame.scenery(std::move(frame.picture.channels), execution);
  const Region box = bounding_region(marks_above(frame.picture.target, 0).view());
  Footprint footprint(cropped(frame.picture.target.view(), box), zoom.radius, kMaskThinning);
  const Spot corner{box.top, box.left};
  if (layout.ignores()) drop_hidden_outline(footprint, corner, frame.picture);
  Parts parts = parts_of(scenery, {footprint, corner, scenery.looks, corner},
                         frame.pixels_per_degree, maps != nullptr ? maps->rarity : View<float>{});
  parts[kEccentricity] =
      eccentricity(viewing, mass.y, mass.x, std::sqrt(mass.area / std::numbers::pi));
  return parts;
}

DistinctnessModel default_distinctness_model() { return target::kDefaultModel; }

double distinctness_score(const Parts& parts, const DistinctnessModel& model) {
  double score = model.offset;
  for (int i = 0; i < kPartCount; ++i) score += model.weights[i] * (parts[i] - model.typical[i]);
  return score;
}

}  // namespace striate
