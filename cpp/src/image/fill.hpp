// Smooth interpolation across gaps.
#pragma once

#include <cstdint>

#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

// Replaces each pixel that is zero in `known` by a membrane stretched over the known ones, in every
// plane. What it held does not matter. If no pixel is known, all become zero.
void fill_gaps(Stack<float> planes, View<const std::uint8_t> known, const Execution& execution);

}  // namespace striate
