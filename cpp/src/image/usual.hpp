// What is usual in an image, for guards and estimates that a few pixels must not sway.
#pragma once

#include <cstdint>
#include <optional>

#include "image/plane.hpp"
#include "striate/execution.hpp"

namespace striate {

// A survey of a finite image's grey values, in square blocks.
struct UsualValues {
  static constexpr Index kBlock = 16;

  UsualValues() = default;
  // Only pixels that are nonzero in `mask` count; all do if it has no data.
  UsualValues(const Image& image, View<const std::uint8_t> mask, const Execution& execution);

  [[nodiscard]] double span() const { return high - low; }

  // Nonzero for each block of a background that was blanked to one value, and so has no noise. A
  // drawing, which would have almost nothing left, has no such blocks.
  Plane<std::uint8_t> blank;
  std::optional<double> blank_value;
  // The range of the other blocks, but for the most extreme twentieth of them at each end.
  double low = 0;
  double high = 0;
  // How far the most extreme pixel, counted or not, lies outside that range.
  double overshoot = 0;
};

// Nonzero for each block in which a quarter or more of the pixels have this value.
Plane<std::uint8_t> blocks_of_value(const Image& image, double value, const Execution& execution);

// Stuck pixels, in reading order, as row * columns + column. Such a pixel lies more than four spans
// outside the usual range, while most of its eight neighbours are within one: no lens makes so
// sharp a point.
List<Index> find_stuck_pixels(const Image& image, const UsualValues& usual,
                              const Execution& execution);

}  // namespace striate
