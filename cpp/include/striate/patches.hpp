/// \file
/// Turned and mirrored patches of an image, for statistics of 2-D structure.
#pragma once

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// Reads one patch into each row of `out`, by bilinear interpolation.
///
/// `offsets` has two rows: the u and the v of each sample. Each row of `frames` is
/// (x, y, ux, uy, vx, vy), and puts a sample at (x + u ux + v vx, y + u uy + v vy). Values are
/// relative to the pixel nearest (x, y), so a flat patch is exactly zero. NaN pixels give NaN.
///
/// \throws std::invalid_argument if a patch could reach the image's last row or column, or leave
/// it.
STRIATE_API void read_patches(View<const float> image, View<const float> offsets,
                              View<const double> frames, View<float> out,
                              const Execution& execution = {});

}  // namespace striate
