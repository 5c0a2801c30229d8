#include "gtt/patches/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "filters/jet/stream.hpp"
#include "filters/jet/structure_kernels.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kJetsPerTask = 1024;

Index cell_count(std::array<Index, 3> grid) {
  const bool small = std::ranges::min(grid) >= 1 && std::ranges::max(grid) <= kMaxPatchCells;
  require(small && grid[0] * grid[1] * grid[2] <= kMaxPatchCells,
          "cells must be 3 positive counts with a product of at most ", kMaxPatchCells);
  return grid[0] * grid[1] * grid[2];
}

void require_jets(View<const float> jets) {
  require(jets.columns == kPatchJetTerms, "a patch's jet has 6 terms, not ", jets.columns);
  require_finite_jets(jets);
}

float select(std::span<JetShape> shapes, Index rank, int axis) {
  std::ranges::nth_element(shapes, shapes.begin() + rank, {},
                           [axis](const JetShape& shape) { return shape[axis]; });
  return shapes[rank][axis];
}

void cut(std::span<JetShape> shapes, int axis, PatchCells& cells, const Execution& execution) {
  if (axis == 3) {
    const Index middle = std::ssize(shapes) / 2;
    cells.centres.push_back(
        {select(shapes, middle, 0), select(shapes, middle, 1), select(shapes, middle, 2)});
    return;
  }
  for (Index left = cells.grid[axis]; left > 0; --left) {
    checkpoint(execution);
    const Index size = ceil_div(std::ssize(shapes), left);
    if (left > 1) cells.cuts[axis].push_back(select(shapes, size, axis));
    cut(shapes.first(size), axis + 1, cells, execution);
    shapes = shapes.subspan(size);
  }
}

// Labels jets with the kernel that labels pixels. It reads a row for each of L, Lx, Ly, Lxx, Lxy
// and Lyy, and takes fourth powers, so each jet is first scaled to about 1.
void basic_features(View<const float> jets, Index first, Index count, std::uint8_t* features) {
  float rows[kPatchJetTerms][kJetsPerTask] = {};
  for (Index i = 0; i < count; ++i) {
    const float* jet = jets.row(first + i);
    float size = 1e-30F;
    for (Index term = 1; term < kPatchJetTerms; ++term) size = std::max(size, std::abs(jet[term]));
    const float terms[] = {0, jet[1], jet[2], jet[3] + jet[4], jet[5], jet[3] - jet[4]};
    for (Index term = 0; term < kPatchJetTerms; ++term) rows[term][i] = terms[term] / size;
  }
  const float* const terms[] = {rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]};
  dispatch<StructureKernels>([&](auto k) { k.bif(terms, count, {}, false, features); });
}

}  // namespace

PlacedShape::PlacedShape(const float* jet)
    : uphill(std::atan2(jet[2], jet[1])),
      twist(std::remainder(std::atan2(jet[5], jet[4]) / 2 - uphill, std::numbers::pi_v<float>)) {
  const float slope = std::hypot(jet[1], jet[2]);
  const float bent = std::hypot(jet[4], jet[5]);
  shape = {std::atan2(jet[3], std::hypot(slope, bent)), std::atan2(bent, slope), std::abs(twist)};
}

// If the patch's twist is not the target's, no turn aligns both the gradient and the curvature. The
// distance is least, to second order, at a weighted mean of the two turns that align one each.
std::array<float, 4> PlacedShape::axes_toward(const JetShape& target) const {
  const float handedness = twist < 0 ? -1 : 1;
  // Turning by an angle turns the curvature's pair by twice that, hence 4.
  const float curvature_weight = 4 * std::sin(shape[1]) * std::sin(target[1]);
  const float share = curvature_weight > 0
                          ? curvature_weight / (curvature_weight +
                                                std::abs(std::cos(shape[1]) * std::cos(target[1])))
                          : 0;
  const float angle = uphill + share * (twist - handedness * target[2]);
  const float cosine = std::cos(angle);
  const float sine = std::sin(angle);
  return {cosine, sine, -handedness * sine, handedness * cosine};
}

void require_cells(const PatchCells& cells) {
  bool whole = std::ssize(cells.centres) == cell_count(cells.grid);
  for (Index axis = 0, boxes = 1; axis < 3; boxes *= cells.grid[axis++]) {
    whole = whole && std::ssize(cells.cuts[axis]) == boxes * (cells.grid[axis] - 1);
  }
  for (const JetShape& centre : cells.centres) {
    whole = whole && std::isfinite(centre[0] + centre[1] + centre[2]);
  }
  require(whole, "the cells need a finite centre each, and the cuts between them");
}

Index cell_of(const PatchCells& cells, const JetShape& shape) {
  Index cell = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Index count = cells.grid[axis] - 1;
    const auto cuts = std::span(cells.cuts[axis]).subspan(cell * count, count);
    cell = cell * cells.grid[axis] +
           std::ranges::count_if(cuts, [&](float threshold) { return shape[axis] >= threshold; });
  }
  return cell;
}

PatchCells fit_patch_cells(View<const float> jets, std::array<Index, 3> grid,
                           const Execution& execution) {
  require_jets(jets);
  require(jets.rows >= cell_count(grid), "there are ", jets.rows, " jets, too few for ",
          cell_count(grid), " cells");
  std::vector<JetShape> shapes(jets.rows);
  for_runs(jets.rows, kJetsPerTask, execution, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) shapes[i] = PlacedShape(jets.row(i)).shape;
  });
  PatchCells cells{grid, {}, {}};
  cut(shapes, 0, cells, execution);
  return cells;
}

void classify_patch_jets(View<const float> jets, const PatchCells& cells,
                         std::span<std::int32_t> homes, std::span<std::uint8_t> features,
                         const Execution& execution) {
  require_jets(jets);
  require_cells(cells);
  require(std::ssize(homes) == jets.rows && std::ssize(features) == jets.rows,
          "the outputs need one value for each jet");
  for_runs(jets.rows, kJetsPerTask, execution, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) {
      homes[i] = static_cast<std::int32_t>(cell_of(cells, PlacedShape(jets.row(i)).shape));
    }
    basic_features(jets, first, last - first, &features[first]);
  });
}

}  // namespace striate
