/// \file
/// The mode of a density in any dimension, estimated from samples.
#pragma once

#include <span>
#include <vector>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// The most dimensions that `find_mode` takes. A step costs samples × dimensions².
inline constexpr Index kMaxModeDimensions = 1024;

struct ModeOptions {
  /// z: standard errors taken off an aperture's count. An aperture holds at least z² effective
  /// samples, so a higher z gives a steadier but more blurred mode. At least 1.
  double pessimism = 5;
  /// λ in [0, 1]: how far the aperture's shape is drawn from the samples' covariance toward a
  /// sphere of the metric. 1 is ordinary, isotropic mean shift.
  double shrinkage = 0.3;
  /// The most climbs. The first starts wide, at the median. Each further one starts at a dense
  /// sample that a valley separates from the peaks found so far, if there is such a sample.
  /// More starts also search more samples: by default, enough to find a peak that holds 2% of
  /// them in up to 16 dimensions, and 5% above 32.
  int starts = 4;
  /// Distances are √(xᵀ M x). Empty for Euclidean, else d weights (a diagonal M) or a symmetric
  /// positive definite d × d matrix by rows.
  std::vector<double> metric;
  /// A climb ends when a step is shorter than this fraction of the aperture's radius.
  double tolerance = 2e-3;
  int max_iterations = 1000;
  /// For samples that come in pieces, such as one from each photograph: the most that any piece may
  /// have of the aperture's weight, from 0 to 1. See `find_mode` of pieces.
  double largest_share = 1;
};

/// Where one climb ended.
struct Peak {
  std::vector<double> location;    ///< d values.
  std::vector<double> covariance;  ///< The aperture's Σ, d × d. Zero on a repeated sample.
  double score = 0;                ///< J. Infinite on a repeated sample.
  double effective_samples = 0;    ///< (Σw)² / Σw².
  int iterations = 0;
  bool converged = false;
};

struct Mode {
  std::vector<Peak> peaks;     ///< One for each climb, best first: `peaks[0]` is the mode.
  std::vector<float> weights;  ///< Each sample's share of the best aperture. They sum to 1.
};

/// The fewest samples that `find_mode` needs, 2z², unless they are all equal.
[[nodiscard]] STRIATE_API Index samples_needed(double pessimism);

/// Finds the densest place among the rows of `samples` by pessimistic, anisotropic mean shift.
///
/// A Gaussian aperture weighs sample i by w = exp(−½ (xᵢ − μ)ᵀ Σ⁻¹ (xᵢ − μ)), and scores
///
///     J = log(Σw − z √Σw²) − ½ log det Σ.
///
/// Each step scales Σ to maximise J, moves μ to the weighted mean, and shapes Σ like
/// (1 − λ) C + λ (tr MC / d) M⁻¹, where C is the weighted covariance. The aperture starts wide,
/// with z = √n / 3, and z falls by a fifth at each step until it reaches `pessimism`.
///
/// Where columns are constant, or linear in others, J is the density within the samples' flat.
///
/// Light samples are thinned, in proportion to `tolerance`. By default that moves the result by
/// a fraction of its sampling error, as may another order of the rows. The result moves with
/// the data, and does not depend on the number of threads.
///
/// Griffin, "Feature classes for 1-D, 2nd order image structure arise from natural image maximum
/// likelihood statistics", section 3.1.3.1, gives the estimator's properties but no formulas.
///
/// \throws std::invalid_argument for an option out of range, a sample that is not finite, too few
///     samples, or more than `kMaxModeDimensions` dimensions.
[[nodiscard]] STRIATE_API Mode find_mode(View<const float> samples, const ModeOptions& options = {},
                                         const Execution& execution = {});
[[nodiscard]] STRIATE_API Mode find_mode(View<const double> samples,
                                         const ModeOptions& options = {},
                                         const Execution& execution = {});

/// The same for the rows of several arrays, one after another, which saves joining them.
///
/// With W the sum of a piece's weights, log Σw is the maximum of Σ p log(W / p) over shares p that
/// sum to 1. `largest_share` limits each p. So the weights of the heaviest pieces are scaled down
/// to that share, and a place must be dense in many pieces to be the mode.
[[nodiscard]] STRIATE_API Mode find_mode(std::span<const View<const float>> pieces,
                                         const ModeOptions& options = {},
                                         const Execution& execution = {});
[[nodiscard]] STRIATE_API Mode find_mode(std::span<const View<const double>> pieces,
                                         const ModeOptions& options = {},
                                         const Execution& execution = {});

}  // namespace striate
