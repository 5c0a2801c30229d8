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

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/region.hpp"
#include "striate/view.hpp"

namespace striate {

/// What the longer side of a scene spans when no scale is given: 1000 pixels at 32 per degree.
inline constexpr double kDefaultDegrees = 31.25;

/// The most pixels that a change of scale may produce.
inline constexpr Index kMaxViewedPixels = Index{1} << 23;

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
  /// length of outline. 4 is the classic measure. Any even divisor of 180 is allowed.
  std::optional<int> angles = std::nullopt;
};

/// Edge disruption (Troscianko et al. 2017): the outline's mean of E_across / (E_across + E_along),
/// for odd Gabor filters of wavelength 9.5 / 3 sigma on the grey values as stored.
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

/// The parts of distinctness. They are measured at 16 pixels per degree, in three opponent channels
/// of log cone excitation, adapted to the surround: exposure changes none of them.
enum Part : std::uint8_t {
  kColourRarity,       ///< How seldom the target's colours occur in the surround; 0 or more.
  kPatternDifference,  ///< What its unusual oriented luminance energy adds to that; 0 or more.
  kClutter,            ///< The surround's log band energy that no choice of orientation avoids.
  kOutlineDisruption,  ///< GabRat on all three channels; 0.5 if it cannot be measured.
  kSize,               ///< The log of the target's area in square degrees.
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

/// The weights fitted to people's times to find butterflies (Erickson, McLean and co-authors).
STRIATE_API DistinctnessModel default_distinctness_model();

/// Higher is found sooner: the log odds of being found sooner than a target of the model's study.
STRIATE_API double distinctness_score(
    const Parts& parts, const DistinctnessModel& model = default_distinctness_model());

/// The shape that `viewed_grey` fills.
STRIATE_API Shape viewed_shape(Shape scene, Mask target, const Viewing& viewing);

/// Applies a Viewing for measures that take plain images: the grey values as stored, cropped to the
/// target and its surround, at 32 pixels per degree if a scale is given, with NaN for all else.
/// The target may be left out unless the surround is given in degrees.
STRIATE_API void viewed_grey(const Image& scene, Mask target, const Viewing& viewing,
                             View<double> out, const Execution& execution = {});

}  // namespace striate
