// The parts of distinctness for one target at one place. The score, the map and the placement map
// all come through here.
#pragma once

#include "striate/target.hpp"
#include "target/distinctness/context.hpp"

namespace striate::target {

// A target, laid down in a scenery.
struct Placed {
  const Footprint& footprint;
  Spot corner;  // where the footprint's first pixel lies in the scenery
  // A picture that shows the target there, and where that pixel lies in it. It is the scenery's
  // own, unless the target has been pasted in.
  const Plane<Look>& looks;
  Spot corner_in_looks;
};

// Every part but kEccentricity. `pixels_per_degree` is the scenery's. If `rarity_map` is given, it
// gets the rarity of every pixel's colour.
Parts parts_of(const Scenery& scenery, const Placed& target, double pixels_per_degree,
               View<float> rarity_map = {});

double size_part(double square_degrees);

// kEccentricity, for a target whose centre and radius are in the scene's pixels.
double eccentricity(const Viewing& viewing, double y, double x, double radius);

}  // namespace striate::target
