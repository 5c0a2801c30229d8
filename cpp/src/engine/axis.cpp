#include "engine/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace striate {
namespace {

// The loosest tolerance that needs kMostTaps.
constexpr double kFewTapsFrom = 5e-3;

// The largest grids that pay, as shares of the samples. Interpolating along a line costs about two
// fifths of the line's own FFT. A deferred interpolation saves every later step on the rows left
// out.
constexpr double kLargestGrid = 0.6;
constexpr double kLargestDeferredGrid = 0.7;

// The kernel I0(beta sqrt(t)), with t = 1 - (offset / half width)^2, and a peak near 1.
class KaiserBessel {
 public:
  // The shape is the one that suits twofold oversampling (Beatty et al. 2005).
  explicit KaiserBessel(int taps)
      : taps_(taps), beta_(std::numbers::pi * std::sqrt(0.5625 * taps * taps - 0.8)) {
    double term = 10 * std::exp(-beta_);
    for (std::size_t power = 0; power < series_.size(); ++power) {
      series_[power] = static_cast<float>(term);
      term *= beta_ * beta_ / 4 / static_cast<double>((power + 1) * (power + 1));
    }
  }

  [[nodiscard]] float operator()(float t) const {
    float sum = 0;
    for (std::size_t power = series_.size(); power-- > 0;) sum = sum * t + series_[power];
    return sum;
  }

  // Its Fourier transform, at a frequency in cycles per grid step.
  [[nodiscard]] double response(double frequency) const {
    const double root =
        std::sqrt(beta_ * beta_ - std::pow(std::numbers::pi * taps_ * frequency, 2));
    return static_cast<double>(series_[0]) * taps_ * std::sinh(root) / root;
  }

 private:
  int taps_;
  double beta_;
  std::array<float, 20> series_{};
};

// The size of a grid that holds the band, with its core in the middle half; and the frequency that
// lies at its centre.
std::pair<Index, Index> smallest_grid(Band band, Band core) {
  core = {std::clamp<Index>(core.low, band.low, 0), std::clamp<Index>(core.high, 0, band.high)};
  for (Index size = LaneFft::quick_size(1);; size = LaneFft::quick_size(size + 1)) {
    const Index lowest = std::max(core.high - size / 4, band.high - size / 2 + 1);
    const Index highest = std::min(core.low + size / 4, band.low + size / 2 - 1);
    if (lowest <= highest) return {size, std::clamp((core.low + core.high) / 2, lowest, highest)};
  }
}

}  // namespace

InverseGrid::InverseGrid(Index size, const Side& side, bool interpolated)
    : fft(size), taps(interpolated ? side.taps : 0) {
  if (exact()) return;
  starts.resize(side.period);
  weights.resize(side.period * taps);
  const double step = static_cast<double>(size) / static_cast<double>(side.period);
  for (Index n = 0; n < side.period; ++n) {
    const double position = (static_cast<double>(n) + (side.mirrored ? 0.5 : 0)) * step;
    starts[n] = static_cast<std::int32_t>(position);
    for (int tap = 0; tap < taps; ++tap) {
      const double offset = (starts[n] - lead() + tap - position) * (2.0 / taps);
      weights[n * taps + tap] = static_cast<float>(1 - offset * offset);
    }
  }
  const KaiserBessel kernel(taps);
  for (float& weight : weights) weight = kernel(weight);
  for (Index k = 0; k <= size / 2; ++k) {
    const double frequency = static_cast<double>(k) / static_cast<double>(size);
    corrections.push_back(static_cast<float>(1 / kernel.response(frequency)));
  }
}

Side::Side(Index pixels, Index transformed, bool mirror, const Sampling& sampling)
    : length(transformed),
      mirrored(mirror),
      period(mirrored ? 2 * length : length),
      stride(sampling.stride),
      outputs(ceil_div(pixels, stride)),
      taps(sampling.tolerance < kFewTapsFrom ? kMostTaps : kFewTaps),
      roots(unit_roots(2 * period)) {}

Index sampled_length(const Side& side, Band band) {
  constexpr Index kFewest = 64;
  const Index copies = side.period / side.length;
  const Index size = LaneFft::quick_size(std::max(band.high - band.low + 1, kFewest * copies));
  return std::min(size / copies, side.length);
}

Axis::Axis(Direction direction, Side& along, Band frequencies, Band core, const Side& source)
    : side(&along), band(frequencies), lines(along.outputs) {
  const Index period = along.period;
  if (along.mirrored) {  // a mirrored signal has nothing at its Nyquist frequency
    band = {std::max(band.low, 1 - source.length), std::min(band.high, source.length - 1)};
  }
  const Index lanes = simd_lanes();
  negatives = round_up(band.high + 1, lanes);
  bins = negatives + round_up(1 - band.low, lanes);

  auto [size, middle] = smallest_grid(band, core);
  const double share = static_cast<double>(size) / static_cast<double>(period);
  const auto outputs = static_cast<double>(along.outputs);
  deferred = direction == Direction::down &&
             share * static_cast<double>(along.stride) * outputs + along.taps <
                 kLargestDeferredGrid * outputs;
  // With a stride, only the samples that are kept need interpolating, so a larger grid pays.
  const bool interpolated = deferred || !LaneFft::supports(period) ||
                            1 - share > (1 - kLargestGrid) / static_cast<double>(along.stride);
  if (interpolated) {
    centre = middle;
  } else {
    size = period;
    folds = band.high - band.low == period;
  }
  grid = &along.grids.try_emplace({size, interpolated}, size, along, interpolated).first->second;
  if (deferred) lines = grid->starts[(along.outputs - 1) * along.stride] + grid->taps;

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
    const Index shift = along.mirrored && !interpolated ? k + (k < 0 ? 2 * period : 0) : 0;
    const Index at = 2 * bin(k) - (bin(k) & (lanes - 1));
    factors[at] = weight * along.roots[2 * shift];
    factors[at + lanes] = weight * along.roots[2 * shift + 1];
  }
}

}  // namespace striate
