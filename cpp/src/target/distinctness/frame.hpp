// The part of a scene that is analysed, brought to the target's scale and adapted to its light.
#pragma once

#include "image/light.hpp"
#include "target/distinctness/scenery.hpp"
#include "target/picture.hpp"

namespace striate::target {

// The scale of the analysis, which depends on the target's size and never on the viewing distance.
struct Zoom {
  // For a target of `area` pixels within a box of shape `extent`.
  Zoom(double area, Shape extent, Shape scene);
  Zoom(double scene_pixels, double target_radius) : step(scene_pixels), radius(target_radius) {}

  // The side of the largest window that is analysed at once, in the scene's pixels.
  [[nodiscard]] double window_side() const;
  // The side of a square of places that can share one window.
  [[nodiscard]] double block_side() const;
  // A window that lies within the layout's, as near as can be to centred on
  // `middle`.
  [[nodiscard]] Region window_about(const Region& middle, const Layout& layout) const;

  double step;    // the scene's pixels to each analysed one
  double radius;  // of the target, in analysed pixels
};

// Refuses a scale at which nobody could be looking at the scene, and a fixation outside it.
void require_viewable(const Layout& layout, const Viewing& viewing);

struct Frame {
  Frame(const LightReader& reader, bool colour, const Layout& layout, const Region& window,
        const Zoom& zoom, const Execution& execution);

  // Where a point of the scene lies in the frame. Pixel i runs from i to i + 1 in both.
  [[nodiscard]] double row_of(double y) const;
  [[nodiscard]] double column_of(double x) const;
  [[nodiscard]] bool holds(double y, double x) const;
  [[nodiscard]] bool has_surround() const;

  // `light` is the picture's channels, or a copy if they are needed again.
  [[nodiscard]] Scenery scenery(List<Plane<float>> light, const Execution& execution) const;

  Region region;
  Shape shape;
  double radius;
  double pixels_per_degree;
  // Linear red, green and blue, times `gain`, which makes the surround's mean luminance 1. What is
  // hidden is filled in smoothly.
  Picture picture;
  float gain = 1;
  float white = 1;  // the luminance of the surround's highlights, in the same unit
  Marks surround;
  Marks clear;  // the surround, less what lies close to something hidden
};

}  // namespace striate::target
