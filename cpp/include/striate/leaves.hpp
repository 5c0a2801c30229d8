/// \file
/// Dead leaves: a synthetic scene whose edges have a known blur, to validate a study with.
#pragma once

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

/// Photographs leaves on a ground of 0.5, with later ones on top. The camera's blur is a Gaussian
/// with a standard deviation of `point_spread`, from 0.3 to 1000 pixels.
STRIATE_API void paint_leaves(std::span<const Leaf> leaves, double point_spread, View<float> out,
                              const Execution& execution = {});

}  // namespace striate
