/// \file
/// Random 1-D profiles in canonical form: sections 3.1.1 to 3.1.3 of Griffin's paper.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// Samples along a profile, one pixel apart. An image needs as many rows and columns.
inline constexpr Index kProfileLength = 64;

/// How profiles are measured and represented.
struct ProfileBasis {
  /// 2 or 3 rows of `kProfileLength`, which measure m0, m1 and, at second order, σ·m2.
  View<const float> filters;
  /// `kProfileLength` rows and at most as many columns: takes a canonical profile to coordinates.
  View<const float> projection;
  /// Equal parts of the phase atan2(σ·m2, m1), from −π/2 to π/2.
  Index bins = 33;
};

/// One half of an image's profiles, split at the median.
enum class Half { kBoth, kLower, kUpper };

struct ProfileOptions {
  int first_level = 0;            ///< Finer levels are not sampled.
  Half brightness = Half::kBoth;  ///< By m0: the dark or the light profiles.
  Half steepness = Half::kBoth;   ///< By √(m1² + σ²m2²): the flattish or the steep ones.
  std::uint64_t seed = 0;
};

/// One row for each profile wanted. They are filled bin by bin.
struct ProfileOutputs {
  View<float> coordinates;  ///< As many columns as the projection.
  /// x and y of the centre, then of the step between samples, in pixels of level 0. The step
  /// points uphill (m1 ≥ 0), and its length is 2^level.
  View<float> places;
  View<float> jets;  ///< m1 and σ·m2, before scaling.
};

struct ProfileCounts {
  std::vector<Index> bin_starts;  ///< Bin k has rows `bin_starts[k]` up to `bin_starts[k + 1]`.
  Index drawn = 0;                ///< The number wanted, doubled for each half asked for.
  Index clipped = 0;              ///< Dropped for touching a NaN.
  Index flat = 0;                 ///< Dropped for having no first- or second-order structure.
};

/// Reads profiles along random lines in the `levels` of a `QuadTree`, by nearest neighbour.
///
/// Each level that can hold a profile is sampled in proportion to its pixels. A profile P is
/// reversed if m1 < 0, made canonical as (P − m0) / √(m1² + σ²m2²), and projected.
///
/// \throws std::invalid_argument if no level can hold a profile, or if shapes disagree.
STRIATE_API ProfileCounts sample_profiles(std::span<const View<const float>> levels,
                                          const ProfileBasis& basis, const ProfileOptions& options,
                                          const ProfileOutputs& out,
                                          const Execution& execution = {});

/// The same for profiles that are given, one in each row. `first_level` and `seed` are not used.
STRIATE_API ProfileCounts canonical_profiles(View<const float> profiles, const ProfileBasis& basis,
                                             const ProfileOptions& options,
                                             const ProfileOutputs& out,
                                             const Execution& execution = {});

}  // namespace striate
