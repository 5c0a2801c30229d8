#include "modes/climb.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/parallel.hpp"

namespace striate {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kCooling = 0.8;

// A fraction f of the samples with z√f gives the same aperture as all of them with z. While z is
// high, the climb uses just enough samples to bring it down to this.
constexpr double kSubsampledPessimism = 16;

// Samples are thinned below this many tolerances of the typical weight Σw² / Σw. By default that
// adds under 4% to the variance of a weighted mean. They are restored before it can add a quarter.
constexpr double kThinning = 20;
constexpr double kMostNoise = 0.25;

// The line search, in log sharpness. The range keeps float32 exponents finite.
constexpr double kLongestStride = 0.7;
constexpr double kSharpest = 60;
constexpr int kMostTrials = 200;

struct Size {
  double log_sharpness;
  double score;
  WeightSums sums;
};

// Climbs J over the aperture's size, by Newton's method within a bracket. Here `error` is √Σw², and
// `count` is the pessimistic count Σw − z × error. The root sought is that of J′ × count / error,
// which unlike J′ stays smooth where the count falls to zero.
Size best_size(Neighbourhood& neighbourhood, double log_sharpness, double z, double dims,
               double precision) {
  double low = -kSharpest;
  double high = kSharpest;
  for (int trial = 1;; ++trial) {
    const double sharpness = std::exp(log_sharpness);
    const WeightSums sums = neighbourhood.weigh(sharpness);
    // Each is a value with its first and second derivative.
    const double* w = sums.linear;
    const double* w2 = sums.squared;
    const double root = std::sqrt(w2[0]);
    const double error[3] = {root, -w2[1] / root,
                             (2 * w2[2] - w2[1] - w2[1] * w2[1] / w2[0]) / root};
    const double count[3] = {w[0] - z * error[0], -w[1] - z * error[1], w[2] - w[1] - z * error[2]};
    const double offset = sharpness * neighbourhood.nearest() / 2;
    const double slope = count[1] + count[0] * (dims / 2 - offset);
    const double bend =
        count[2] + count[1] * (dims / 2 - offset) - count[0] * offset - slope * error[1] / error[0];

    const bool sure = count[0] > 0;
    const bool narrow = sure && slope > 0;
    (narrow ? low : high) = log_sharpness;
    double stride = narrow ? kLongestStride : -kLongestStride;
    if (bend < 0 && (slope > 0) == narrow) {
      stride = std::clamp(-slope / bend, -kLongestStride, kLongestStride);
    }
    if (!sure) stride = std::min(stride, -precision);
    if ((sure && std::min(std::abs(stride), high - low) < precision) || trial == kMostTrials) {
      const double score =
          std::log(count[0]) + neighbourhood.penalty() - offset + dims / 2 * log_sharpness;
      return {log_sharpness, sure ? score : -kInfinity, sums};
    }
    log_sharpness += stride;
    if (log_sharpness <= low || log_sharpness >= high) log_sharpness = (low + high) / 2;
  }
}

}  // namespace

Peak climb(const Cloud& cloud, Index spanned, const Start& start, const Metric& metric,
           const ModeOptions& options, Neighbourhood& neighbourhood, std::vector<float>& shares,
           const Execution& execution) {
  const auto count = static_cast<double>(cloud.count());
  const auto dims = static_cast<double>(spanned);
  const double subsampled = std::max(kSubsampledPessimism, options.pessimism);
  Aperture aperture(start.centre, metric);
  neighbourhood.attach(cloud);
  double z = std::sqrt(start.share * count);
  Size size{};
  Peak peak;
  const double precision = std::clamp(options.tolerance, 1e-6, 1e-2);
  double thinning = std::min(kThinning * options.tolerance, kMostNoise / 4);
  bool settled = false;
  int restored = 0;
  double noise = 0;
  while (!peak.converged && peak.iterations < options.max_iterations) {
    checkpoint(execution);
    // 1. A closing step takes back the thinned samples, and so does one whose sums are too noisy.
    z = std::max(options.pessimism, kCooling * z);
    neighbourhood.admit(static_cast<Index>(std::ceil(count * std::pow(subsampled / z, 2))));
    const bool closing = settled || peak.iterations + 1 == options.max_iterations;
    if (closing || noise > kMostNoise) {
      neighbourhood.restore();
      if (restored++ > 0) thinning /= 2;  // Thinning may be what keeps the climb from settling.
    }
    // 2.
    neighbourhood.measure(aperture, execution);
    if (peak.iterations++ == 0) {
      const double guess = std::log(dims / neighbourhood.quantile(start.share));
      size.log_sharpness = std::isfinite(guess) ? std::clamp(guess, -kSharpest, kSharpest) : 0;
    }
    // 3.
    const double fraction = static_cast<double>(neighbourhood.admitted()) / count;
    size = best_size(neighbourhood, size.log_sharpness, z * std::sqrt(fraction), dims, precision);
    if (closing) shares = neighbourhood.shares();
    // 4 and 5.
    const double total = size.sums.linear[0];
    neighbourhood.thin(static_cast<float>(thinning * size.sums.squared[0] / total));
    const double step =
        aperture.follow(neighbourhood.moments(aperture, execution), options.shrinkage);

    // A closing step starts afresh from all the samples, and may differ by the thinning's noise.
    const double slack = closing ? 2 * std::sqrt(noise * size.sums.squared[0]) / total : 0;
    noise = size.sums.thinned / size.sums.squared[0];
    settled = aperture.collapsed() || (z == options.pessimism && step < options.tolerance + slack);
    peak.converged = settled && closing;
  }

  peak.location.assign(aperture.centre().begin(), aperture.centre().end());
  peak.covariance = aperture.shape();
  const double scale = aperture.collapsed() ? 0 : std::exp(-size.log_sharpness);
  for (double& entry : peak.covariance) entry *= scale;
  const double across =
      static_cast<double>(cloud.dims() - spanned) / 2 * std::log(aperture.thickness());
  peak.score = aperture.collapsed() ? kInfinity : size.score + across;
  peak.effective_samples = size.sums.linear[0] * size.sums.linear[0] / size.sums.squared[0];
  return peak;
}

}  // namespace striate
