/// \file
/// Random 2-D patches in canonical form, for the statistics of 2-D structure.
///
///     const PatchCounts pilot = sample_patch_jets(tree.levels(), basis, 1, jets);
///     const PatchCells cells = fit_patch_cells({jets.data, {pilot.usable, 6}}, {11, 5, 3});
///     const PatchCounts counts = sample_patches(tree.levels(), basis, cells, 2, out);
///
/// A patch's jet has six terms. With s_ij the derivatives times σ^(i+j), they are s00, s10, s01,
/// (s20 + s02) / 2, (s20 − s02) / 2 and s11: the level, the gradient, and the mean, axial and
/// diagonal curvature.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

inline constexpr Index kPatchJetTerms = 6;
inline constexpr Index kMaxPatchSamples = 256;
inline constexpr Index kMaxPatchCells = 1000;

/// What is left of a jet once level, contrast, rotation and reflection are removed. With g the
/// gradient's length and b that of (axial, diagonal), it is three angles:
///
/// - polarity, atan2(mean, √(g² + b²)), from −π/2 (a light blob) to π/2 (a dark blob);
/// - bend, atan2(b, g), from 0 (a slope) to π/2 (a line or saddle);
/// - twist, from 0 to π/2: the angle from the gradient to the direction that curves upward most.
using JetShape = std::array<float, 3>;

/// A partition of the shapes into boxes, cut by polarity, then by bend, then by twist.
struct PatchCells {
  std::array<Index, 3> grid = {1, 1, 1};  ///< The parts that each cut makes.
  /// For each angle, the rising thresholds of each box that it cuts, one box after another.
  std::array<std::vector<float>, 3> cuts = {};
  std::vector<JetShape> centres = {JetShape{}};  ///< The default is one cell, about a slope.
};

/// Cuts the shapes of some jets into cells of equal population, with medians as their centres.
STRIATE_API PatchCells fit_patch_cells(View<const float> jets, std::array<Index, 3> grid,
                                       const Execution& execution = {});

/// Each jet's cell, and its basic image feature, numbered as `Bif`.
STRIATE_API void classify_patch_jets(View<const float> jets, const PatchCells& cells,
                                     std::span<std::int32_t> homes,
                                     std::span<std::uint8_t> features,
                                     const Execution& execution = {});

/// How patches are measured and represented.
struct PatchBasis {
  View<const float> offsets;  ///< Two rows: the x and the y of up to kMaxPatchSamples samples.
  View<const float> filters;  ///< Six rows, which measure the jet. The first sums to 1.
  /// A row for each sample, and at most as many columns: takes a canonical patch to coordinates.
  View<const float> projection;
  int order = 2;  ///< 1 or 2. A patch's strength is the length of its derivatives up to this.
};

struct PatchCounts {
  Index usable = 0;                ///< Rows written. Those after them are unspecified.
  Index clipped = 0;               ///< Dropped for touching a NaN. The others dropped were flat.
  std::vector<Index> cell_starts;  ///< Cell k has rows `cell_starts[k]` up to `cell_starts[k + 1]`.
};

/// Draws one upright patch for each row of `jets`, and writes the jets of those that can be used.
///
/// Places are uniform over all `levels` of a QuadTree that can hold a patch, and samples are
/// interpolated bilinearly.
///
/// \throws std::invalid_argument if no level can hold a patch, or if shapes disagree.
STRIATE_API PatchCounts sample_patch_jets(std::span<const View<const float>> levels,
                                          const PatchBasis& basis, std::uint64_t seed,
                                          View<float> jets, const Execution& execution = {});

/// One row for each patch to draw. They are filled cell by cell.
struct PatchOutputs {
  View<float> coordinates;  ///< As many columns as the projection.
  /// x and y of the centre, of the patch's own x axis and of its y axis, in pixels of level 0.
  /// The axes' length is 2^level.
  View<float> frames;
};

/// Draws patches in the same way, and gives each to the cell of its jet. A patch is then read again
/// along the axes that bring it nearest to its cell's centre, with the gradient along +x. Less its
/// level and over its strength, it is projected.
STRIATE_API PatchCounts sample_patches(std::span<const View<const float>> levels,
                                       const PatchBasis& basis, const PatchCells& cells,
                                       std::uint64_t seed, const PatchOutputs& out,
                                       const Execution& execution = {});

/// The steps of a table of shapes along each of its three axes, of which the last varies fastest.
/// The axes are cut evenly in sin(polarity), from −1 to 1; in b / (g + b), which rises with bend,
/// from 0 to 1; and in sin²(twist), from 0 to 1.
inline constexpr std::array<Index, 3> kShapeTable = {64, 32, 16};

/// Labels each pixel by looking up the shape of its jet in `table`, or with 0 where it is flat:
/// where the five derivatives' length is at most `flatness` times the blurred image's value.
STRIATE_API void shape_classes(std::span<const Image> images, double sigma,
                               std::span<const std::uint8_t> table, double flatness,
                               Stack<std::uint8_t> labels, const Execution& execution = {});

}  // namespace striate
