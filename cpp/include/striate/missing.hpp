/// \file
/// Pixels that do not count: declared no-data, a fill outside a mask, or stuck pixels.
///
/// Filters need a value everywhere, and any constant would make an edge. So fill the gaps smoothly,
/// filter, and pass the map of present pixels as the mask of whatever statistic follows.
#pragma once

#include <cstdint>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// Replaces each pixel that is zero in `present`, which may hold NaN, by a membrane stretched over
/// the others. The membrane meets them without a step, and has no texture of its own.
STRIATE_API void fill_missing(View<float> image, View<const std::uint8_t> present,
                              const Execution& execution = {});

/// Clears `present` at each stuck pixel of a finite image, and returns how many there are.
///
/// A stuck pixel is a sharp point that lies outside the usual range of the present pixels by more
/// than four times that range. A bright spot that spreads over its neighbours is not one.
STRIATE_API Index drop_stuck_pixels(const Image& image, View<std::uint8_t> present,
                                    const Execution& execution = {});

}  // namespace striate
