// How much each colour and each patch of a scene counts, for a target at one place.
//
// The near context is a band around the target. The far context is the rest of the scene, as far as
// it is the same kind of ground as that band: a bush hides nothing that is seen against the sky.
#pragma once

#include <optional>

#include "target/distinctness/scenery.hpp"

namespace striate::target {

struct Context {
  List<float> colours;  // one weight for each colour of the palette; they sum to 1
  List<float> patches;  // likewise for the patches
  // The near context's mean colour, unless the surround lies wholly elsewhere.
  std::optional<Eigen::Vector3f> backdrop;
};

// For a footprint whose first pixel lies at `corner`.
Context context_of(const Scenery& scenery, const Footprint& footprint, Spot corner);

}  // namespace striate::target
