// From stored pixel values back to light: dequantised, linear, and with clipping marked.
#pragma once

#include "striate/quad_tree.hpp"

namespace striate {

// Fills contiguous planes of the image's size, as `QuadTree` describes. `clipped` is 1 or 0, and is
// written only if the result is true, which says that some pixel may be clipped.
bool recover_light(const Image& image, const QuadTreeOptions& options, float* light, float* clipped,
                   const Execution& execution);

}  // namespace striate
