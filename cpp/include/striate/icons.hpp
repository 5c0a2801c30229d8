/// \file
/// The simplest square patches that have a given 2-D jet, and images redrawn from them: figure 2 of
/// Griffin's paper.
#pragma once

#include <cstdint>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// What "simplest" minimises. Gradients are forward differences, zero at the last row and column.
enum class Norm : std::uint8_t {
  variance,
  range,            ///< The largest value less the smallest, to within 1e-5 of the optimum.
  total_variation,  ///< The sum of the gradient's length, usually to within 0.1%.
  roughness,        ///< The sum of its square.
};

/// 2 ceil(4 sigma) + 1 pixels. Icons need a sigma from 1 to 32.
STRIATE_API Index icon_side(double sigma);

/// Writes one plane of `icon_side(sigma)` squared for each row of `jets`. A row is L, Lx, Ly, ...
/// as from `jet`, with 1, 3, 6, 10 or 15 terms, and `jet` of its icon gives it back at the centre.
STRIATE_API void patch_icons(View<const float> jets, double sigma, Norm norm, Stack<float> out,
                             const Execution& execution = {});

struct IconOptions {
  int order = 4;
  Norm norm = Norm::total_variation;
  double spacing = 4;  ///< Between cell centres, from 2 to 6 sigmas.
};

/// Replaces each cell of a hexagonal grid by the middle of the icon of the jet at its centre.
///
/// Rows of centres start at the top. They lie on the pixels nearest to their ideal places, and the
/// last of each row and column is moved onto the border. Icons may overshoot the image's range.
STRIATE_API void iconize(const Image& image, double sigma, View<float> out,
                         const IconOptions& options = {}, const Execution& execution = {});

}  // namespace striate
