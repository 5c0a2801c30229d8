/// \file
/// Statistics of energy over cells, taken as it streams: the full maps never exist.
#pragma once

#include "striate/log_gabor.hpp"

namespace striate {

class Spectrum;  // striate/spectrum.hpp

enum class Statistic : std::uint8_t {
  mean,
  deviation,  ///< The population standard deviation.
  rms,
  maximum,
};

struct Pooling {
  /// Cells start at the top left; the last in each direction may be smaller. The default is one
  /// cell over the whole image.
  Shape cell = {kMaxSide, kMaxSide};
  /// If given, only pixels that are nonzero here count. A cell with none gives NaN.
  View<const std::uint8_t> mask = {};
  /// Empty means the mean alone.
  std::span<const Statistic> statistics = {};
  /// If given, the number of cells each way, in place of `cell`: images of any size then give the
  /// same shape. Cell i of n starts at pixel i * side / n, rounded down.
  Shape grid = {};
};

/// The number of cells in each direction.
STRIATE_API Shape pooled_shape(Shape image, Shape cell);

/// `out` has planes of pooled_shape(), or of the grid: for each statistic, for each image, for each
/// filter.
///
/// With BankPlan::sampled there must be one cell and no mask, and the maximum is not on offer. The
/// statistics are then estimates: close on photographs, but a beat between two pure gratings can
/// fall in step with a grid and err by a few percent.
STRIATE_API void pooled_energy(const BankPlan& plan, std::span<const Image> images,
                               const Pooling& pooling, Stack<float> out,
                               const Execution& execution = {});

inline void pooled_energy(const BankPlan& plan, const Image& image, const Pooling& pooling,
                          Stack<float> out, const Execution& execution = {}) {
  pooled_energy(plan, {&image, 1}, pooling, out, execution);
}

/// The same for an image that is already transformed, under the spectrum's present plan.
STRIATE_API void pooled_energy(const Spectrum& spectrum, const Pooling& pooling, Stack<float> out,
                               const Execution& execution = {});

}  // namespace striate
