// The jets of an image at the sites of a hexagonal grid, and each site's cell.
#pragma once

#include <array>
#include <vector>

#include "image/pixels.hpp"

namespace striate {

// Places along a line of pixels, and the run of pixels that lies nearest to each; ties go to the
// earlier.
struct Marked {
  Marked(std::vector<Index> chosen, Index size);

  std::vector<Index> places;
  std::vector<Index> starts{0};
  std::vector<Index> nearest;  // each pixel's place
};

// The even rows of a hexagonal grid, or its odd ones, are a rectangular grid.
struct HalfGrid {
  HalfGrid(Shape image, double distance, int parity);

  [[nodiscard]] Index columns() const { return std::ssize(across.places); }
  [[nodiscard]] Index size() const { return std::ssize(down.places) * columns(); }

  Marked down;
  Marked across;
};

using HexagonalGrid = std::array<HalfGrid, 2>;

// A row for each site, the even rows' first, in the units of read_row. They are those of `jet` to
// within 1e-5 of the image's range, for far less work.
void site_jets(const Image& image, const Survey& levels, const HexagonalGrid& grid, double sigma,
               int order, View<float> jets, const Execution& execution);

// One row, differentiated down the columns to each order, and the filters to take along it.
struct SiteRows {
  View<const float> rows;
  View<const float> filters;  // in whole vectors
};

template <Simd>
struct SiteKernels {
  // The jet of the filters that start at column x, to the highest order, in 16 floats.
  static void measure(const SiteRows& filtered, Index x, float* jet);
};

}  // namespace striate
