/// \file
/// Phase congruency of an image that is never in memory at once, without seams between its parts.
///
///  1. `phase_halo` says how much of its surroundings each part needs.
///  2. `phase_levels` finds the usual values, in the image or in a sample of it.
///  3. `tally_noise` counts each part's amplitudes. Add up the counts of all parts.
///  4. `noise_thresholds` turns the counts into thresholds. Then set the levels' `range` to the
///     span of all the parts' extremes.
///  5. `phase_congruency` measures each part, with those levels and thresholds.
#pragma once

#include <utility>

#include "striate/congruency.hpp"
#include "striate/region.hpp"

namespace striate {

/// The radius in pixels outside which lies at most `error` of any filter's impulse response,
/// summed in magnitude; or `most` if that is less. `error` is from 1e-4 to 0.1.
STRIATE_API Index phase_halo(const LogGaborBank& bank, double error, Index most,
                             const Execution& execution = {});

/// What all parts must know of the whole image's grey values.
struct PhaseLevels {
  double low = 0;  ///< From `low` to `high` is the usual range, which a few spots do not widen.
  double high = 0;
  double range = 0;                            ///< The whole range, with stuck pixels drawn in.
  std::optional<double> blank = std::nullopt;  ///< The value of a blanked background.
};

/// It looks at squares of this side, so a sample of the image should be made of such squares.
inline constexpr Index kLevelsBlock = 16;

STRIATE_API PhaseLevels phase_levels(const Image& image, Mask mask = {},
                                     const Execution& execution = {});

struct ImagePart {
  Image window;  ///< The part with its halo. The plan is for this shape.
  Region core;   ///< The part itself, within the window. Masks and maps have this shape.
  PhaseLevels levels;
};

inline constexpr Index kNoiseBins = 4096;

/// Adds to `counts`, which has a row of kNoiseBins for each orientation. Returns the window's
/// lowest and highest values, with stuck pixels drawn in.
STRIATE_API std::pair<double, double> tally_noise(const BankPlan& plan, const ImagePart& part,
                                                  Mask mask, View<std::int64_t> counts,
                                                  const Execution& execution = {});

/// One threshold for each orientation, from counts that were tallied under these levels.
STRIATE_API void noise_thresholds(const LogGaborBank& bank, const PhaseLevels& levels,
                                  View<const std::int64_t> counts, double k, std::span<double> out);

STRIATE_API void phase_congruency(const BankPlan& plan, const ImagePart& part,
                                  const CongruencySettings& settings, const CongruencyMaps& out,
                                  const Execution& execution = {});

}  // namespace striate
