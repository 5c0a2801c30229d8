// Changing an image's size by averaging over areas.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

// Where the borders between the new pixels fall.
enum class Borders : std::uint8_t {
  exact,         // evenly spaced, so an old pixel may be shared between two new ones
  whole_pixels,  // rounded down to borders between old pixels; for reducing only
};

// Writes row y of every old plane, each to one row of `rows`. Workers call it side by side, and may
// ask for a row twice. Wrap a lambda in std::cref, so that nothing is allocated.
using RowSource = std::function<void(Index y, View<float> rows)>;

// Resamples planes of shape `from`, which need never be held whole, to the views in `out`, which
// share one shape. Each new pixel is the mean over its own area. When enlarging, it is the mean
// over an area the size of one old pixel, which is linear interpolation.
void resample(Shape from, const RowSource& source, std::span<const View<float>> out,
              const Execution& execution, Borders borders = Borders::exact);

// The same for one plane in memory.
void resample(View<const float> in, View<float> out, const Execution& execution);

}  // namespace striate
