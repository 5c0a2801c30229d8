// A region of a scene, resampled to the scale of a measure, with each pixel's role.
#pragma once

#include <functional>

#include "image/morphology.hpp"
#include "image/pixels.hpp"
#include "target/layout.hpp"

namespace striate::target {

struct Picture {
  // Ignored pixels of the scene have no share in these. Where all were ignored, the value is 0.
  List<Plane<float>> channels;
  // The share of each pixel's area that has this role.
  Plane<float> target;
  Plane<float> surround;
  Plane<float> ignored;

  // The pixels of which some part has none of the three roles.
  [[nodiscard]] Marks outside() const;
};

// The pixels whose `share` is above `fraction` of the largest, so that a tiny target keeps some.
Marks mostly(const Plane<float>& share, float fraction);

// `region` at `step` of the scene's pixels to each new one. Refuses too large an enlargement.
Shape resampled_shape(Shape region, double step);

// Writes one channel of the region's row y.
using ChannelReader = std::function<void(Index y, int channel, float* out)>;

// Brings `region` of a scene with one or three channels to `shape`, by image/resample.hpp.
Picture make_picture(const Layout& layout, const Region& region, Shape shape, int channels,
                     const ChannelReader& read, const Execution& execution);

// The same for one channel: the grey values, as read_row gives them.
Picture grey_picture(const Image& scene, const Survey& levels, const Layout& layout,
                     const Region& region, Shape shape, const Execution& execution);

}  // namespace striate::target
