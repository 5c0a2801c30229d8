/// \file
/// One conversion to grey that several measurements can share, with what makes them independent
/// of exposure.
#pragma once

#include <optional>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// An image's grey values are `mean + scale * centred`.
struct GreyLevels {
  double mean = 0;
  double scale = 1;      ///< A power of two.
  double deviation = 0;  ///< The standard deviation of `centred` in the region; 0 if constant.
  double level = 0;      ///< The mean of `centred` in the region.
};

/// Writes the image as grey, less its mean and scaled to about unit range, to `centred`. The mean
/// is removed before rounding to float32, so neither offsets nor units cost precision.
///
/// `region`, of the image's size, limits the deviation to the pixels where it is true.
STRIATE_API GreyLevels centred_grey(const Image& image, std::optional<View<const bool>> region,
                                    View<float> centred, const Execution& execution = {});

}  // namespace striate
