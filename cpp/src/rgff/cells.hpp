// What a pattern model sees of an image: power and colour on a coarse grid of cells.
#pragma once

#include "rgff/matrix.hpp"
#include "striate/spectrum.hpp"

namespace striate::rgff {

// Cells are 8 pixels wide up to 256 x 256, and then grow, so that a larger picture is parted into
// larger things. They divide each side evenly, which keeps the grid the same under a flip.
Shape cells_for(Shape image);

// A weight for each cell: 1 in the middle, and falling to 0 across the outer fifth on each side.
// There, filters also see the mirror image, and an oblique texture meets itself in a seam.
List<float> inner_weights(Shape cells);

// Each matrix has a column for each cell.
struct CellMeans {
  Shape cells;
  double width = 0;  // of a cell, in pixels
  Matrix power;      // of each filter, with a mean of 1 over all
  Matrix tones;      // brightness and then any two axes of colour; uncorrelated, with unit variance
  Matrix palette;    // the share of the cell that each shade or colour covers
};

// Cells with pixels that are zero in `present`, if it has data, take after the cells around them.
CellMeans measure_cells(const Spectrum& spectrum, const Image& image,
                        View<const std::uint8_t> present, const Execution& execution);

// In palette.cpp.
void measure_palette(const Image& image, CellMeans& means, const Execution& execution);

}  // namespace striate::rgff
