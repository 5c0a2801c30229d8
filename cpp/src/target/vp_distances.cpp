// Equations 26 and 27: from the features of two scenes to the terms of VP_T.
#include "rgff/measures.hpp"
#include "runtime/require.hpp"
#include "target/vp_windows.hpp"

namespace striate::rgff {
namespace {

// The least spread that a feature is taken to have: about a quarter of that in a photograph of
// vegetation. Even on a blank, a difference must be this large to be seen.
constexpr std::array<double, kFeatureCount> kLeastSpread = {0.01, 0.006, 0.0015, 0.0004, 0.0015};
constexpr double kLeastLightSpread = 0.01;
// With this weight, light and energy count about equally for targets in natural scenes.
constexpr double kLightWeight = 2;
constexpr double kExponent = 3;

// Max in equation 7, as published.
float largest_difference(std::span<const PatternDifference> patterns, int feature) {
  float largest = 0;
  for (const PatternDifference& pattern : patterns) {
    const std::vector<float>& values = pattern.scene[feature];
    const FeaturePair pair{values.data(), pattern.empty[feature].data(), feature == 0, 1};
    const auto difference = [&](auto k) { return k.largest_difference(pair, std::ssize(values)); };
    largest = std::max(largest, dispatch<Kernels>(difference));
  }
  return largest;
}

std::vector<double> published_distances(std::span<const PatternDifference> patterns,
                                        unsigned features, double exponent) {
  std::array<float, kFeatureCount> weights{};
  for (int k = 0; k < kFeatureCount; ++k) {
    if (has_feature(features, k)) weights[k] = reciprocal(largest_difference(patterns, k));
  }
  std::vector<double> distances;
  for (const PatternDifference& pattern : patterns) {
    std::array<FeaturePair, kFeatureCount> pairs{};
    for (int k = 0; k < kFeatureCount; ++k) {
      pairs[k] = {pattern.scene[k].data(), pattern.empty[k].data(), k == 0, weights[k]};
    }
    const Index count = std::ssize(pattern.scene[0]);
    const double sum = dispatch<Kernels>(
        [&](auto k) { return k.pool(pairs.data(), kFeatureCount, count, exponent); });
    distances.push_back(std::pow(sum, 1 / exponent) / static_cast<double>(count));
  }
  return distances;
}

// The power mean of the differences, over the scene's own variation: clutter masks a difference.
double masked_difference(std::span<const float> scene, std::span<const float> empty, double spread,
                         double exponent) {
  const FeaturePair pair{scene.data(), empty.data(), false, static_cast<float>(1 / spread)};
  const double sum =
      dispatch<Kernels>([&](auto k) { return k.pool(&pair, 1, std::ssize(empty), exponent); });
  return std::pow(sum / static_cast<double>(empty.size()), 1 / exponent);
}

std::vector<double> standard_distances(std::span<const PatternDifference> patterns,
                                       unsigned features, double exponent) {
  std::vector<double> distances;
  for (const PatternDifference& pattern : patterns) {
    double& distance = distances.emplace_back();
    for (int k = 0; k < kFeatureCount; ++k) {
      if (!has_feature(features, k)) continue;
      const double spread = std::hypot(pattern.spreads[k], kLeastSpread[k]);
      distance += masked_difference(pattern.scene[k], pattern.empty[k], spread, exponent);
    }
  }
  return distances;
}

}  // namespace

std::vector<double> pattern_contributions(std::span<const PatternDifference> patterns,
                                          const Options& options) {
  validate(options);
  for (const PatternDifference& pattern : patterns) {
    for (int k = 0; k < kFeatureCount; ++k) {
      const std::size_t points = pattern.scene[0].size();
      require(points > 0 && pattern.scene[k].size() == points && pattern.empty[k].size() == points,
              "a pattern needs every feature at each of its points");
    }
  }
  const auto distances = options.published() ? published_distances : standard_distances;
  std::vector<double> contributions = distances(patterns, options.features.value_or(kAllFeatures),
                                                options.exponent.value_or(kExponent));
  for (double& term : contributions) term /= static_cast<double>(patterns.size());
  return contributions;
}

double light_contribution(const Image& scene, const Image& empty, const Options& options,
                          Blank blank, const Execution& execution) {
  validate(options);
  require_one_size(scene.shape, empty.shape, blank);
  if (options.published() || (options.features.value_or(kAllFeatures) & kEnergy) == 0) return 0;
  const Survey with = survey(scene, execution);
  const Survey without = survey(empty, execution);
  if (with.constant() && without.constant()) return 0;
  require_luminance(with.mean);
  const WindowDeviation deviation(blank, execution);
  const auto difference = [&](std::span<const float> own, std::span<const float> ground) {
    return masked_difference(own, ground, std::hypot(deviation(ground), kLeastLightSpread),
                             options.exponent.value_or(kExponent));
  };
  double sum = difference(window_light(scene, with, with.mean, execution),
                          window_light(empty, without, with.mean, execution));
  if (scene.colour && empty.colour) {
    const auto own = window_colours(scene, with, with.mean, execution);
    const auto ground = window_colours(empty, without, with.mean, execution);
    for (const int axis : {0, 1}) sum += difference(own[axis], ground[axis]);
  }
  return kLightWeight * sum;
}

}  // namespace striate::rgff
