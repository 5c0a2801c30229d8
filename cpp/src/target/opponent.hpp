// From a scene's stored values to light, and from light to opponent channels.
#pragma once

#include "target/picture.hpp"

namespace striate::target {

// Linear red, green and blue, over the surround's mean luminance. What is ignored, or lies
// outside the surround and away from the target, is filled smoothly from the rest.
Picture adapted_light(const Image& scene, Encoding encoding, const Layout& layout,
                      const Region& region, Shape shape, const Execution& execution);

// Turns the channels into light-dark, red-green and yellow-blue. One unit of any is about equally
// easy to find against a plain surround.
void to_opponent(Picture& light, const Execution& execution);

}  // namespace striate::target
