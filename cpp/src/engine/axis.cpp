#include "engine/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace striate {
namespace {

using std::numbers::pi;

// The Kaiser-Bessel shape that suits twofold oversampling (Beatty et al. 2005).
constexpr double kBeta = 13.855;

// The kernel I0(beta sqrt(t)), with t = 1 - (offset / half width)^2, as a power series in t.
constexpr auto kSeries = [] {
  std::array<float, 20> terms{};
  double term = 1e-5;  // the kernel's peak is then near 1
  for (std::size_t power = 0; power < terms.size(); ++power) {
    terms[power] = static_cast<float>(term);
    term *= kBeta * kBeta / 4 / static_cast<double>((power + 1) * (power + 1));
  }
  return terms;
}();

// The kernel's Fourier transform, at a frequency in cycles per grid step.
double kernel_response(double frequency) {
  const double root = std::sqrt(kBeta * kBeta - std::pow(pi * kTaps * frequency, 2));
  return kSeries[0] * kTaps * std::sinh(root) / root;
}

}  // namespace

InverseGrid::InverseGrid(Index size, Index period, bool interpolated)
    : fft(size), exact(!interpolated) {
  if (exact) return;
  starts.resize(period);
  weights.resize(period * kTaps);
  for (Index n = 0; n < period; ++n) {
    const double position = static_cast<double>(n * size) / static_cast<double>(period);
    const Index first = static_cast<Index>(position) - (kTaps / 2 - 1);
    starts[n] = static_cast<std::int32_t>(first < 0 ? first + size : first);
    for (int tap = 0; tap < kTaps; ++tap) {
      const double offset = (static_cast<double>(first + tap) - position) * (2.0 / kTaps);
      weights[n * kTaps + tap] = static_cast<float>(1 - offset * offset);
    }
  }
  for (float& weight : weights) {
    float sum = 0;
    for (std::size_t power = kSeries.size(); power-- > 0;) sum = sum * weight + kSeries[power];
    weight = sum;
  }
  corrections.resize(size / 4 + 1);
  for (Index k = 0; k <= size / 4; ++k) {
    corrections[k] =
        static_cast<float>(1 / kernel_response(static_cast<double>(k) / static_cast<double>(size)));
  }
}

Side::Side(Index pixels, Boundary boundary)
    : length(pixels),
      mirrored(boundary == Boundary::reflect),
      period(mirrored ? 2 * pixels : pixels),
      roots(unit_roots(2 * period)) {}

Index sampled_length(const Side& side, Band band) {
  constexpr Index kFewest = 64;
  const Index copies = side.period / side.length;
  const Index size = LaneFft::quick_size(std::max(band.high - band.low + 1, kFewest * copies));
  return std::min(size / copies, side.length);
}

Axis::Axis(Side& along, Band frequencies, const Side& source) : side(&along), band(frequencies) {
  const Index period = along.period;
  if (along.mirrored) {  // a mirrored signal has nothing at its Nyquist frequency
    band = {std::max(band.low, 1 - source.length), std::min(band.high, source.length - 1)};
  }
  const Index lanes = simd_lanes();
  negatives = round_up(band.high + 1, lanes);
  bins = negatives + round_up(1 - band.low, lanes);

  // Interpolation costs about as much as two fifths of the period's own FFT.
  const Index middle = (band.low + band.high) / 2;
  Index size = LaneFft::quick_size(4 * std::max(band.high - middle, middle - band.low));
  const bool interpolated = !LaneFft::supports(period) || 5 * size < 3 * period;
  if (interpolated) {
    centre = middle;
  } else {
    size = period;
    folds = band.high - band.low == period;
  }
  grid = &along.grids.try_emplace({size, interpolated}, size, period, interpolated).first->second;

  gather.resize(size);
  for (Index i = 0; i < size; ++i) {
    Index k = centre + grid->fft.order[i];
    if (k > band.high) k -= size;
    gather[i] = static_cast<std::int32_t>(k >= band.low && k <= band.high ? bin(k) : negatives);
  }

  factors.resize(2 * bins);
  const float normal = 1.F / static_cast<float>(source.length);
  for (Index k = band.low; k <= band.high; ++k) {
    float weight = 2 * std::abs(k) == source.period ? normal / 2 : normal;
    if (interpolated) weight *= grid->corrections[std::abs(k - centre)];
    const Index shift = along.mirrored ? k - centre + (k < centre ? 2 * period : 0) : 0;
    const Index at = 2 * bin(k) - (bin(k) & (lanes - 1));
    factors[at] = weight * along.roots[2 * shift];
    factors[at + lanes] = weight * along.roots[2 * shift + 1];
  }
}

}  // namespace striate
