/// \file
/// VP_T: how much a target changes a scene's visual patterns (Garcia et al., equations 23-27).
///
///     const Clusters clusters = target_clusters(plan, scene_image, empty_image);
///     const auto differences = compare_patterns(scene, empty, members(clusters), options);
///     const std::vector<double> shares = pattern_contributions(differences, options);
///     const double vp = std::accumulate(shares.begin(), shares.end(), 0.0) +
///                       light_contribution(scene_image, empty_image, options);
///
/// The published method compares the two images point by point, so exchanging one patch of leaves
/// for another counts about as much as a target does. The standard method compares texture.
#pragma once

#include "striate/rgff.hpp"

namespace striate::rgff {

/// Equation 24's gain, for responses as fractions of the scene's mean luminance.
inline constexpr double kTau = 10;
/// Equation 25's saturation constant, for the published method.
inline constexpr double kSigma = 1;

/// Optional. Non-zero where both images were painted over, such as on a ruler. The standard method
/// leaves those places out of the empty scene's variation.
using Blank = View<const std::uint8_t>;

/// The standard method's patterns: one for each scale of the bank, or none if both images are
/// constant. Clusters that followed the scene would make VP_T jump whenever they regrouped.
/// The published method takes the scene's own clusters, from rgff.hpp.
STRIATE_API Clusters target_clusters(const BankPlan& plan, const Image& scene, const Image& empty,
                                     const Execution& execution = {});

/// The filters of each cluster.
STRIATE_API std::vector<std::vector<int>> members(const Clusters& clusters);

using FeatureLists = std::array<std::vector<float>, kFeatureCount>;

/// One pattern's T1-T5 in both images, paired as they are to be compared.
///
/// Published: at the scene's fixation points. Standard: in Gaussian windows (sigma 8) about every
/// eighth pixel, on the mean magnitude of the filters' responses; T1 is their phase congruency.
/// T2 is then paired by place, and the other features by rank.
struct PatternDifference {
  FeatureLists scene;
  FeatureLists empty;
  /// Standard: each feature's standard deviation over the empty scene.
  std::array<double, kFeatureCount> spreads{};
};

/// Measures T1-T5 of each group's pattern in both images, which must share a bank and a size.
///
/// Groups may overlap, so one call serves several clusterings; their union is the active set.
/// It filters each image once, or once per 256 MB of patterns. The scene's mean must be positive.
/// If `pictures` has planes, they receive equation 23 for each group: the scene's, then the
/// empty's.
STRIATE_API std::vector<PatternDifference> compare_patterns(
    const Spectrum& scene, const Spectrum& empty, std::span<const std::vector<int>> groups,
    const Options& options = {}, Stack<float> pictures = {}, Blank blank = {},
    const Execution& execution = {});

/// Each pattern's term of equation 27. For both methods, the features default to all five and the
/// exponent to 3.
///
/// Published: equation 26, with each feature over its largest difference. Standard: the sum of the
/// features' power mean differences, each in units of its own spread over the empty scene.
STRIATE_API std::vector<double> pattern_contributions(std::span<const PatternDifference> patterns,
                                                      const Options& options = {});

/// The standard method's term for light that varies too slowly for the bank: the inside of a large
/// target, and its colour if both images have any. It counts as part of T2, so it is 0 without that
/// feature, and for the published method.
STRIATE_API double light_contribution(const Image& scene, const Image& empty,
                                      const Options& options = {}, Blank blank = {},
                                      const Execution& execution = {});

}  // namespace striate::rgff
