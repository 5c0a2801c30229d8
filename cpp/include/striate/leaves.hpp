/// \file
/// Dead leaves: a synthetic scene whose edges have a known blur, to validate a study with.
#pragma once

#include <cstdint>
#include <span>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// An opaque disk, in pixels. It may lie partly or wholly outside the picture.
struct Leaf {
  double x = 0;
  double y = 0;
  double radius = 0;
  double grey = 0;
};

struct Camera {
  double point_spread = 0.8;  ///< The standard deviation of its Gaussian blur: 0.3 to 1000 pixels.
  double noise = 0;           ///< The standard deviation of its Gaussian noise.
  std::uint64_t seed = 0;     ///< Of the noise.
};

/// Photographs leaves on a ground of 0.5, with later ones on top.
STRIATE_API void paint_leaves(std::span<const Leaf> leaves, const Camera& camera, View<float> out,
                              const Execution& execution = {});

}  // namespace striate
