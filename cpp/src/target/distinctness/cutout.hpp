// A target on a transparent ground, which can be turned and pasted into a frame.
#pragma once

#include <array>

#include "target/distinctness/frame.hpp"

namespace striate::target {

// Linear red, green and blue times the opacity, and then the opacity.
using Layers = std::array<Plane<float>, 4>;

// The smallest region of a cut-out that holds all that is not transparent. Refuses an empty one.
Region opaque_region(View<const float> opacity);

// That region's layers, with light in the unit of `background`.
Layers layers_of(const Cutout& cutout, Encoding encoding, const LightReader& background,
                 const Execution& execution);

// A cut-out at one turn and at the scale of the analysis.
class Sticker {
 public:
  // `step` of the layers' pixels make one of the analysis, in which the target has this `radius`.
  Sticker(const Layers& layers, double radians, double step, double radius);

  [[nodiscard]] const Footprint& footprint() const { return footprint_; }
  // The parts of distinctness with the footprint's first pixel at `corner` of the frame.
  [[nodiscard]] Parts parts_at(const Frame& frame, const Scenery& scenery, Spot corner) const;

 private:
  Layers layers_;
  Footprint footprint_;
};

}  // namespace striate::target
