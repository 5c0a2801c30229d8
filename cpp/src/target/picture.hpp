// A region of a scene, resampled to the scale of a measure, with each pixel's role.
#pragma once

#include <functional>

#include "image/pixels.hpp"
#include "target/layout.hpp"

namespace striate::target {

struct Picture {
  List<Plane<float>> channels;  // ignored pixels have no share in these; 0 if all were
  Plane<float> target;          // the share of each pixel's area with this role
  Plane<float> surround;
  Plane<float> ignored;

  // The pixels of which some part has none of the three roles.
  [[nodiscard]] Marks outside() const;
};

// Writes one channel of the region's row y.
using RowReader = std::function<void(Index y, int channel, float* out)>;

// `region` at `step` of the scene's pixels to each new one. Refuses too large an enlargement.
Shape resampled_shape(Shape region, double step);

// Each new pixel is the mean over its own area, or over one old pixel's if that is larger.
Picture resample(const Layout& layout, const Region& region, Shape shape, int channels,
                 const RowReader& read, const Execution& execution);

// One channel: the grey values as read_row gives them.
Picture resample_grey(const Image& scene, const Survey& levels, const Layout& layout,
                      const Region& region, Shape shape, const Execution& execution);

}  // namespace striate::target
