// From stored pixel values back to light: dequantised, linear, and with clipping marked.
#pragma once

#include "striate/quad_tree.hpp"

namespace striate {

// Fills `light` with level 0, as `QuadTree` describes it. If any pixel may be clipped or missing,
// also fills `left_out` with 1 for those and 0 for the rest, and returns true.
bool recover_light(const Image& image, const QuadTreeOptions& options, View<float> light,
                   View<float> left_out, const Execution& execution);

}  // namespace striate
