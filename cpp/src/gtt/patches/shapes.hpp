// The space of second-order jets, less level, contrast, rotation and reflection.
#pragma once

#include "striate/patches.hpp"

namespace striate {

// A jet's shape, and what places it in the image.
struct PlacedShape {
  explicit PlacedShape(const float* jet);

  // The axes (ux, uy, vx, vy) in which the jet is nearest to the canonical one of `target`.
  [[nodiscard]] std::array<float, 4> axes_toward(const JetShape& target) const;

  JetShape shape{};
  float uphill;  // the gradient's angle
  float twist;   // with its sign
};

void require_cells(const PatchCells& cells);
Index cell_of(const PatchCells& cells, const JetShape& shape);

}  // namespace striate
