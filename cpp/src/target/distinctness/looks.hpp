// What early vision makes of each pixel: its colour, and the edges about it.
#pragma once

#include <Eigen/Core>

#include "image/plane.hpp"
#include "striate/execution.hpp"

namespace striate::target {

// A scene is resampled so that a disc of the target's area has this radius, in pixels. Only a large
// target gets more. Every other length is a multiple of the radius, so the scale cannot matter.
inline constexpr double kUsualRadius = 14;

// The entries of a Look. Colours are in opponent units, and edges are the sizes of their gradients.
enum Feature : std::uint8_t {
  kColour = 0,        // light-dark, red-green and yellow-blue
  kFineEdges = 3,     // of the same three
  kGrain = 6,         // the fine light-dark edge as a vector at twice its angle: two entries
  kCoarseEdge = 8,    // of light-dark
  kSmoothColour = 9,  // the three colours at the coarse scale
  kFeatureCount = 12,
};

using Look = Eigen::Array<float, kFeatureCount, 1>;

// Edge strength that is too faint to see, in opponent units per pixel.
inline constexpr float kFaintEdge = 0.06F;

// How far the filters behind a Look reach, in target radii.
inline constexpr double kFilterReach = 0.7;

// `light` holds linear red, green and blue, over the scene's mean luminance, and `white` is the
// luminance of its highlights in the same unit.
Plane<Look> looks_of(List<Plane<float>> light, float white, double radius,
                     const Execution& execution);

}  // namespace striate::target
