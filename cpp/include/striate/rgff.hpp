/// \file
/// The RGFF model, which splits an image into visual patterns (Garcia et al., "Visual distinctness
/// determined by partially invariant features", sections 3-5). Each stage feeds the next:
///
///     using namespace striate::rgff;
///     const Options options;
///     const striate::Spectrum spectrum(striate::BankPlan({}, image.shape), image);
///     const Activity activity = scan_filters(spectrum, options);
///     const Fixations fixations = fixation_points(activity, active_filters(activity));
///     const FeatureTable features = measure_features(spectrum, fixations, options);
///     const FilterDistances distances = filter_distances(features, options);
///     const Clusters clusters = cluster_filters(activity, distances, options);
///     std::vector<float> patterns(clusters.count * image.shape.size());
///     synthesise_patterns(spectrum, clusters, {patterns.data(), clusters.count, image.shape});
///
/// Each filter goes wholly to one pattern. patterns.hpp gives patterns a place as well, and
/// separates better. The stages allocate their small results. Image-sized scratch is kept between
/// calls.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "striate/local.hpp"
#include "striate/spectrum.hpp"

namespace striate::rgff {

inline constexpr int kMaxBankFilters = 256;

/// The separable features T1-T5 (section 4.1). Combine them with |.
enum Feature : unsigned {
  kPhase = 1,      ///< arctan(even / odd).
  kEnergy = 2,     ///< The filter's share of all active filters' energy.
  kDeviation = 4,  ///< Of that share, over the disk that reaches the nearest energy minimum.
  kContrast = 8,   ///< Its variance over its mean, on that disk.
  kEntropy = 16,   ///< Its entropy as a distribution over that disk.
  kAllFeatures = 31,
};
inline constexpr int kFeatureCount = 5;

enum class Method : std::uint8_t {
  standard,   ///< Deterministic, and separates better.
  published,  ///< The paper's rules wherever it gives them.
};

struct Options {
  Method method = Method::standard;
  /// Default: kEnergy; if published, kAllFeatures.
  std::optional<unsigned> features = std::nullopt;
  /// Of the pooling, from 1 to 64. Default: 2; if published, 3.
  std::optional<double> exponent = std::nullopt;
  std::uint64_t seed = 0;  ///< For the published cut.

  [[nodiscard]] bool published() const { return method == Method::published; }
  [[nodiscard]] unsigned chosen_features() const {
    return features.value_or(published() ? kAllFeatures : kEnergy);
  }
  [[nodiscard]] double chosen_exponent() const { return exponent.value_or(published() ? 3 : 2); }
};

/// Throws std::invalid_argument, giving the allowed range, if an option is outside it.
STRIATE_API void validate(const Options& options);

/// How one filter answers to an image, in units of Spectrum::scale().
struct FilterActivity {
  double peak = 0;           ///< The largest energy.
  double power = 0;          ///< The mean squared energy.
  std::vector<Point> peaks;  ///< Strongest first.
  Index peak_count = 0;      ///< With those that were not kept.
};

struct Activity {
  LogGaborBank bank;
  Shape shape;
  std::vector<FilterActivity> filters;
};

/// One pass through the bank. A filter's peaks are those above 0.3 of its largest energy.
/// Standard: it keeps the strongest sqrt(pixels) / 4, held between 64 and 1024. Published: three
/// times as many, spread evenly over their ranks, so that they stand for all in equation 11.
STRIATE_API Activity scan_filters(const Spectrum& spectrum, const Options& options = {},
                                  const Execution& execution = {});

/// The filters on the spectrum's clumps (section 3.2), in ascending order; none if the image is
/// constant. A filter's peak must reach 0.1 of its clump's summit, found by climbing from neighbour
/// to neighbour in scale and orientation, and 0.03 of the bank's largest.
STRIATE_API std::vector<int> active_filters(const Activity& activity);

struct Fixations {
  std::vector<int> filters;
  std::vector<Point> points;
  std::vector<Index> starts;       ///< filters[i] has points starts[i] up to starts[i + 1].
  std::vector<Index> peak_counts;  ///< How many peaks each filter's points stand for.
};

/// The peaks of the chosen filters (section 3.3), which must be in ascending order.
STRIATE_API Fixations fixation_points(const Activity& activity, std::span<const int> filters);

struct FeatureTable {
  Fixations fixations;
  unsigned features = 0;
  /// values[k][i * points + p] is T(k + 1) of filters[i] at point p. Empty unless measured.
  std::array<std::vector<float>, kFeatureCount> values;
};

/// Every chosen filter's features at all the fixation points (equations 3-6). This takes one pass
/// through the bank, and a second for features over disks.
STRIATE_API FeatureTable measure_features(const Spectrum& spectrum, const Fixations& fixations,
                                          const Options& options = {},
                                          const Execution& execution = {});

struct FilterDistances {
  std::vector<int> filters;
  std::vector<double> values;  ///< Square, in the order of `filters`.

  [[nodiscard]] View<const double> view() const {
    return {values.data(), {std::ssize(filters), std::ssize(filters)}};
  }
};

/// The pooled distance between filters, for any subset of the measured features.
///
/// Published: equations 7-11. Standard: each filter's features are standardised over all the
/// fixation points, and differences are pooled by a power mean, scaled so that congruent filters
/// are 0 apart and independent ones about 1. For one feature and an exponent of 2, that is nearly
/// 1 less the correlation.
STRIATE_API FilterDistances filter_distances(const FeatureTable& table, const Options& options = {},
                                             const Execution& execution = {});

struct Clusters {
  std::vector<int> labels;  ///< For each filter of the bank; -1 if inactive. 0 has the most power.
  int count = 0;
};

/// Groups the active filters (section 5).
///
/// Published: seeded_clusters. Standard: filters stay together unless the spectrum's power thins
/// out between them, and the more so if their distances are short.
STRIATE_API Clusters cluster_filters(const Activity& activity, const FilterDistances& distances,
                                     const Options& options = {}, const Execution& execution = {});

/// Each cluster's summed even responses, over the bank's summed gain. One plane per cluster.
STRIATE_API void synthesise_patterns(const Spectrum& spectrum, const Clusters& clusters,
                                     Stack<float> patterns, const Execution& execution = {});

/// The grey image less its patterns.
STRIATE_API void residual(const Image& image, Stack<const float> patterns, View<float> out,
                          const Execution& execution = {});

}  // namespace striate::rgff
