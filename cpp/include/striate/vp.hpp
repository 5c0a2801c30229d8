/// \file
/// VP_T: how much a target changes a scene's visual patterns (Garcia et al., equations 23-27).
///
///     const Clusters clusters = target_clusters(plan, scene_image, empty_image);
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

/// The standard method's units for T1-T5: about the largest differences that a target causes.
inline constexpr std::array<float, kFeatureCount> kFeatureUnits = {1.5708F, 0.5F, 0.15F, 0.1F,
                                                                   0.5F};

/// The standard method's patterns: those of the scene, with its difference from the empty scene
/// rescaled to peak at the mean luminance. They depend on the target's form and not on its
/// contrast, so VP_T does not jump as that grows. Energies are compared on a regular grid.
/// The published method takes the scene's own clusters, from rgff.hpp.
STRIATE_API Clusters target_clusters(const BankPlan& plan, const Image& scene, const Image& empty,
                                     const Execution& execution = {});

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
/// If `pictures` has planes, they receive equation 23 for each group: the scene's, then the
/// empty's.
STRIATE_API std::vector<PatternDifference> compare_patterns(
    const Spectrum& scene, const Spectrum& empty, std::span<const std::vector<int>> groups,
    const Options& options = {}, Stack<float> pictures = {}, const Execution& execution = {});

/// Each pattern's term of equation 27; they sum to VP_T. For both methods, the features default to
/// all five and the exponent to 3.
///
/// Published: equation 26, with each feature over its largest difference. Standard: a power mean in
/// kFeatureUnits. Phase and entropy ignore contrast, so there they are weighted by both images' T2.
STRIATE_API std::vector<double> pattern_contributions(std::span<const PatternDifference> patterns,
                                                      const Options& options = {});

}  // namespace striate::rgff
