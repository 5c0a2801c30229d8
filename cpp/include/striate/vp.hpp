/// \file
/// VP_T: how much a target changes a scene's visual patterns (Garcia et al., equations 23-27).
///
/// With the scene's `clusters` from rgff.hpp:
///
///     const auto differences = compare_patterns(scene, empty, members(clusters), options);
///     const std::vector<double> shares = pattern_contributions(differences, options);
///     const double vp = std::accumulate(shares.begin(), shares.end(), 0.0);
#pragma once

#include "striate/rgff.hpp"

namespace striate::rgff {

/// Equation 24's gain, for responses as fractions of the scene's mean luminance.
inline constexpr double kTau = 10;
/// Equation 25's saturation constant.
inline constexpr double kSigma = 1;

/// The filters of each cluster.
STRIATE_API std::vector<std::vector<int>> members(const Clusters& clusters);

/// One pattern's features at its fixation points in the scene.
struct PatternDifference {
  std::array<std::vector<float>, kFeatureCount> scene;
  std::array<std::vector<float>, kFeatureCount> empty;
};

/// Measures T1-T5 of each group's pattern in both images, which must share a bank and a size.
///
/// Groups may overlap, so one call serves several clusterings; their union is the active set.
/// It filters each image once, or once per 256 MB of patterns. The scene's mean must be positive.
/// Standard: a point has the scene's disk in both images. Published: each has its own.
/// If `pictures` has planes, they receive equation 25 for each group: the scene's, then the
/// empty's.
STRIATE_API std::vector<PatternDifference> compare_patterns(
    const Spectrum& scene, const Spectrum& empty, std::span<const std::vector<int>> groups,
    const Options& options = {}, Stack<float> pictures = {}, const Execution& execution = {});

/// Each pattern's term of equation 27; they sum to VP_T. For both methods, the features default to
/// all five and the exponent to 3.
///
/// Published: equation 26, with each feature over its largest difference. Standard: a power mean,
/// with phase over pi / 2 and each other feature over its largest value in the scene.
STRIATE_API std::vector<double> pattern_contributions(std::span<const PatternDifference> patterns,
                                                      const Options& options = {});

}  // namespace striate::rgff
