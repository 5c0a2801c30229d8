/// \file
/// How a target stands out from its scene.
///
///     const striate::Image scene = striate::Image::rgb(pixels, shape, 3 * shape.columns);
///     const striate::Mask target(marks, shape);
///     const striate::Parts parts = striate::distinctness_parts(scene, target);
///     const double score = striate::distinctness_score(parts);
///
/// Every function refuses a target that is empty, fills the scene or has another shape.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/region.hpp"
#include "striate/view.hpp"

namespace striate {

/// What the longer side of a scene spans when no scale is given: 1000 pixels at 32 per degree.
inline constexpr double kDefaultDegrees = 31.25;

/// The most pixels that a change of scale may produce.
inline constexpr Index kMaxViewedPixels = Index{1} << 23;

/// A point of the scene: x is the column and y the row, with pixel centres at whole numbers.
struct Fixation {
  double x = 0;
  double y = 0;
};

/// How a scene is seen.
struct Viewing {
  /// The scene's pixels per degree of the observer's visual angle.
  std::optional<double> pixels_per_degree = std::nullopt;
  /// What the target is compared against. Default: the rest of the scene.
  Mask surround = {};
  /// Limits the surround to this many degrees beyond the target's bounding region.
  std::optional<double> surround_degrees = std::nullopt;
  /// Rulers, grey cards and the like. Their values have no effect, even inside the target. They
  /// must be finite: see missing.hpp for NaN, and for finding stuck pixels.
  Mask ignore = {};
  /// Where the search starts, for distinctness. Unset: no start is assumed.
  std::optional<Fixation> fixation = std::nullopt;
};

/// Fills the target with background cloned from the surround, as a retoucher would.
///
/// The clone is the nearby place whose border, brightness and contrast best match the target's
/// border. What mismatch remains is spread smoothly over the hole. Where no place is large enough,
/// the hole is filled in pieces.
///
/// `out` has the shape of `bounding_region(target)`, and one plane, or three for colour. Only the
/// target's pixels are written, in the scene's units (0 to 1 for integers).
STRIATE_API void paint_out(const Image& scene, Mask target, Stack<double> out,
                           const Viewing& viewing = {}, const Execution& execution = {});

/// Finds a target as the place where a scene differs from its empty scene, and writes 1 there and 0
/// elsewhere. Returns false if the two are the same, or differ in many places.
///
/// Compression noise and stray specks are passed over, and gaps inside the target are closed. The
/// two must be in register and equally exposed: a second photograph must be matched beforehand.
STRIATE_API bool changed_mask(const Image& scene, const Image& empty, View<std::uint8_t> out,
                              Mask ignore = {}, const Execution& execution = {});

struct GabRatOptions {
  /// Of the filters, in pixels at 32 per degree; in the scene's own if no scale is given.
  double sigma = 3;
  /// Unset: filters turn with the outline, to the nearest degree, and points count by their
  /// length of outline. 4 is the classic measure, which is micaToolbox's. Any even divisor of 180
  /// is allowed.
  std::optional<int> angles = std::nullopt;
};

/// Edge disruption (Troscianko et al. 2017): the outline's mean of E_across / (E_across + E_along),
/// for odd Gabor filters on the grey values as stored. Their wavelength is 3 sigma + 0.5 pixels
/// with fixed angles and a sigma of 1 to 12; otherwise the scene is resampled to a sigma of 3, or
/// to the nearer of those limits.
///
/// 0 is a clean outline, 0.5 none at all, and more means false edges that cross it. Stretches whose
/// filters reach an ignored pixel are left out. If a surround mask touches the target, only the
/// stretches that it touches count. Throws if none is left.
STRIATE_API double gabrat(const Image& scene, Mask target, const GabRatOptions& options = {},
                          const Viewing& viewing = {}, const Execution& execution = {});

enum class Encoding : std::uint8_t {
  srgb,    ///< From 0 to 1.
  linear,  ///< Proportional to light, in any unit, with sRGB's primaries.
};

/// The parts of distinctness; docs/distinctness-model.md has their formulas. The target is compared
/// with its context: a band around it, and as much of the surround as is the same kind of ground.
/// Exposure changes no part, and the viewing distance only kSize and kAcuity.
enum Part : std::uint8_t {
  kColourRarity,       ///< How seldom the target's colours occur in the context; 0 or more.
  kPatternDifference,  ///< What its unusual edges and grain add to that; 0 or more.
  kClutter,            ///< The surround's log edge strength, less what runs one way; 0 or more.
  kOutlineDisruption,  ///< The share of the outline's edges that cross it; 0.5 if it has none.
  kSize,               ///< The log of its area in square degrees, which levels off at 16.
  kLookAlikes,         ///< The log share of target-sized patches that resemble it; 0 or less.
  kBusyness,           ///< The log of its fine edge strength over the context's.
  kAcuity,             ///< The log share of its contrast that the eye resolves; 0 or less.
  kEccentricity,       ///< How far it is from the fixation; 0 at a usual distance, or with none.
  kPartCount,
};

using Parts = std::array<double, kPartCount>;

enum class Role : std::uint8_t { other, target, surround, ignored };

/// What lies behind the parts, for display. All have the shape that `distinctness_shape` gives.
struct DistinctnessMaps {
  Stack<float> light;  ///< Linear red, green and blue, over the surround's mean luminance.
  View<float> rarity;  ///< Each pixel's colour rarity.
  View<Role> roles;
};

/// The shape of the window around the target that is analysed, at the scale of the analysis.
STRIATE_API Shape distinctness_shape(Shape scene, Mask target, const Viewing& viewing = {});

/// Without a scale, the scene spans kDefaultDegrees, so its resolution still does not matter.
STRIATE_API Parts distinctness_parts(const Image& scene, Mask target,
                                     Encoding encoding = Encoding::srgb,
                                     const Viewing& viewing = {},
                                     const DistinctnessMaps* maps = nullptr,
                                     const Execution& execution = {});

/// score = offset + sum of weights * (parts - typical).
struct DistinctnessModel {
  Parts weights = {};
  Parts typical = {};
  double offset = 0;
};

/// The weights fitted to people's times to find butterflies (Erickson, McLean and co-authors) and
/// triangles (Hancock and Troscianko). A score of 0 is a middling butterfly's.
STRIATE_API DistinctnessModel default_distinctness_model();

/// Higher is found sooner: the log odds of being found sooner than a target of the model's study.
STRIATE_API double distinctness_score(
    const Parts& parts, const DistinctnessModel& model = default_distinctness_model());

/// The most places that one map may score.
inline constexpr Index kMaxPlaces = Index{1} << 20;

/// The widths in pixels that `distinctness_map` seeks by default: 1.8 and 3.6 degrees, or less in a
/// scene that has no room for those.
STRIATE_API std::vector<double> default_map_sizes(Shape scene, const Viewing& viewing = {});

/// Writes, at each pixel, the score of a disc of the scene that is centred there. Of several
/// diameters in `sizes`, each place takes the best, with no credit for area. Discs lie a radius
/// apart, or half of that around the peaks, and the map is interpolated between them.
///
/// `out` has the scene's shape, and is NaN outside the surround, which cannot be given in degrees.
/// Returns the scene's kClutter.
STRIATE_API double distinctness_map(const Image& scene, View<float> out,
                                    std::span<const double> sizes = {},
                                    Encoding encoding = Encoding::srgb, const Viewing& viewing = {},
                                    const DistinctnessModel& model = default_distinctness_model(),
                                    const Execution& execution = {});

/// A target with no scene. It has its background's encoding, and its unit if that is linear.
struct Cutout {
  Image image;
  View<const float> opacity;  ///< From 0 to 1, with the image's shape.
  double scale = 1;           ///< The background's pixels to each of the image's.
};

/// Where the middle of the cut-out's bounding box may lie, if it is to fit at every turn.
STRIATE_API Region placement_region(Shape background, const Cutout& cutout);

/// Divides `placement_region` into as many cells as `out` has, and writes the cut-out's score at
/// the centre of each, averaged over evenly spaced `turns`. Places off the surround get NaN.
STRIATE_API void placement_map(const Image& background, const Cutout& cutout, View<float> out,
                               int turns = 5, Encoding encoding = Encoding::srgb,
                               const Viewing& viewing = {},
                               const DistinctnessModel& model = default_distinctness_model(),
                               const Execution& execution = {});

/// The shape that `viewed_grey` fills.
STRIATE_API Shape viewed_shape(Shape scene, Mask target, const Viewing& viewing);

/// Applies a Viewing for measures that take plain images: the grey values as stored, cropped to the
/// target and its surround, at 32 pixels per degree if a scale is given, with NaN for all else.
/// The target may be left out unless the surround is given in degrees.
STRIATE_API void viewed_grey(const Image& scene, Mask target, const Viewing& viewing,
                             View<double> out, const Execution& execution = {});

}  // namespace striate
