#include "filters/jet/gaussian_axis.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "image/convolve.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

// Both halves of a split Gaussian are at least this wide, in coarse samples. Their product at the
// first alias then stays under 3e-5 of the filter's peak, up to the fourth derivative.
constexpr double kInterpolatorSigma = 1.3;
constexpr double kSigmaPerStep = 1.87;

constexpr int kMaxMoments = 6;
using Moments = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMaxMoments, 1>;
using MomentMatrix =
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMaxMoments, kMaxMoments>;

double hermite(int degree, double x) {
  double previous = 0;
  double current = 1;
  for (int n = 0; n < degree; ++n) {
    const double next = x * current - n * previous;
    previous = current;
    current = next;
  }
  return current;
}

// The weight of a sample at offset x in a derivative of the blurred signal, times sigma^n.
double gaussian_tap(int derivative, double x, double sigma) {
  const double t = x / sigma;
  return hermite(derivative, t) * std::exp(-0.5 * t * t) /
         (sigma * std::sqrt(2 * std::numbers::pi));
}

// Leaves out tails that weigh under 1e-5 of the filter.
Index filter_radius(int derivative, double sigma) {
  if (derivative == 0 && sigma >= 1) return static_cast<Index>(4.75 * sigma);
  return static_cast<Index>((5 + 0.3 * derivative) * std::max(sigma, 1.0));
}

// Writes a sampled Gaussian derivative around `centre`, corrected to be exact on polynomials.
//
// The continuous filter answers n! to the Hermite polynomial of its own degree and 0 to all
// others. A small, smooth correction restores that. From sigma 1 up, it only has the cut-off
// tails to repair. Below, sampling aliases, and six more degrees keep low frequencies right.
//
// Below kMinSigma, as along the coarse axis of a volume, the samples say nothing of the Gaussian.
// The filter is then the shortest that meets those conditions: a finite difference.
void write_exact_filter(int derivative, double sigma, float* centre) {
  constexpr std::array<double, 5> kFactorial{1, 1, 2, 6, 24};
  const Index radius = filter_radius(derivative, sigma);
  const int parity = derivative % 2;
  const int count = derivative / 2 + (sigma < 1 ? 4 : 1);
  const auto polynomials = [&](double t) {
    Moments values(count);
    for (int m = 0; m < count; ++m) values[m] = hermite(2 * m + parity, t);
    return values;
  };
  const bool sampled = sigma >= kMinSigma;
  const auto start = [&](double x) { return sampled ? gaussian_tap(derivative, x, sigma) : 0; };
  const auto corrections = [&](double x) {
    if (!sampled) {
      Moments pair = Moments::Zero(count);  // each amount sets the two taps at one distance
      const int place = static_cast<int>(std::abs(x)) - parity;
      if (place >= 0 && place < count) pair[place] = parity == 1 && x < 0 ? -1 : 1;
      return pair;
    }
    const double t = x / std::max(sigma, 1.0);
    return Moments(polynomials(t) * std::exp(-0.5 * t * t));
  };

  Moments shortfall = Moments::Zero(count);
  shortfall[derivative / 2] = kFactorial[static_cast<std::size_t>(derivative)];
  MomentMatrix effect = MomentMatrix::Zero(count, count);
  for (Index i = -radius; i <= radius; ++i) {
    const auto x = static_cast<double>(i);
    const Moments probes = polynomials(x / sigma);
    shortfall -= probes * start(x);
    effect += probes.lazyProduct(corrections(x).transpose());
  }
  for (int m = 0; m < count; ++m) {  // at a small sigma, the conditions differ vastly in size
    const double size = effect.row(m).cwiseAbs().maxCoeff();
    effect.row(m) /= size;
    shortfall[m] /= size;
  }
  const Moments amounts = effect.fullPivLu().solve(shortfall);
  for (Index i = -radius; i <= radius; ++i) {
    const auto x = static_cast<double>(i);
    centre[i] = static_cast<float>(start(x) + amounts.dot(corrections(x)));
  }
}

void design_direct(GaussianAxis& axis, double sigma, int order) {
  const Index radius = filter_radius(order, sigma);
  axis.length = 2 * radius + 1;
  axis.taps.assign(static_cast<std::size_t>((order + 1) * axis.length), 0.0F);
  for (int n = 0; n <= order; ++n) {
    write_exact_filter(n, sigma, axis.taps.data() + n * axis.length + radius);
    axis.zeros[n] = radius - filter_radius(n, sigma);
  }
}

void design_split(GaussianAxis& axis, double sigma, int order) {
  const auto step = static_cast<double>(axis.step);
  const double narrow = kInterpolatorSigma * step;
  axis.length = GaussianAxis::kCoarseTaps + axis.period / axis.step - 1;
  for (int n = 0; n <= order; ++n) {
    const double gain = step * std::pow(sigma / narrow, n);
    for (Index tap = 0; tap < axis.length; ++tap) {
      for (Index phase = 0; phase < axis.period; ++phase) {
        const auto x = static_cast<double>(axis.position(tap) - phase);
        axis.taps.push_back(static_cast<float>(gain * gaussian_tap(n, x, narrow)));
      }
    }
  }

  const double wide = std::sqrt(sigma * sigma - narrow * narrow);
  axis.blur_radius = filter_radius(2, wide);
  for (Index i = -axis.blur_radius; i <= axis.blur_radius; ++i) {
    axis.blur.push_back(static_cast<float>(gaussian_tap(0, static_cast<double>(i), wide)));
  }
  axis.blur.resize(static_cast<std::size_t>(round_up(2 * axis.blur_radius + 1, kRowBlock)), 0.0F);
}

}  // namespace

void GaussianAxis::design(double sigma, int order, Index granule) {
  *this = {};
  const auto longest = static_cast<Index>(sigma / kSigmaPerStep);
  const bool halved = longest < granule && 2 * longest >= granule;
  step = halved ? granule / 2 : std::max<Index>(1, longest / granule * granule);
  period = halved ? granule : step;
  if (coarse()) {
    design_split(*this, sigma, order);
  } else {
    design_direct(*this, sigma, order);
  }
}

void GaussianAxis::design_average(double sigma, Index granule) {
  if (sigma >= 1) return design(sigma, 0, granule);
  const Index radius = std::max<Index>(2, static_cast<Index>(5 * sigma));
  *this = {};
  length = 2 * radius + 1;
  const auto weight = [&](Index i) { return gaussian_tap(0, static_cast<double>(i), sigma); };
  double total = 0;
  for (Index i = -radius; i <= radius; ++i) total += weight(i);
  for (Index i = -radius; i <= radius; ++i) {
    const double share = weight(i) / total;
    taps.push_back(share < 1e-10 ? 0.0F : static_cast<float>(share));  // denormals are slow
  }
}

Index GaussianAxis::samples(Index size) const {
  return coarse() ? round_up((size - 1) / step + kCoarseTaps, RowMix::kOutputs) : size;
}

Stretch GaussianAxis::samples_for(Stretch outputs, Index size) const {
  constexpr Index kGroup = RowMix::kOutputs;
  const Stretch read{first(outputs.first), first(outputs.last - 1) + length};
  if (!coarse()) return folded(read, size);
  return {read.first / kGroup * kGroup, round_up(read.last, kGroup)};
}

Stretch GaussianAxis::support(Stretch outputs, Index size) const {
  const Stretch read = samples_for(outputs, size);
  if (!coarse()) return read;
  return folded({position(read.first) - blur_radius, position(read.last - 1) + blur_radius + 1},
                size);
}

}  // namespace striate
