#include "filters/phase/noise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "filters/phase/levels.hpp"
#include "image/rectangles.hpp"
#include "image/usual.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr int kBinShift = 19;
static_assert(kNoiseBins == Index{1} << (31 - kBinShift));

// A constant sample of an image gives no unit, and then any will do.
double amplitude_unit(const PhaseLevels& levels) {
  return levels.range > 0 ? guarded_range(levels) : 1;
}

double median_amplitude(const std::int64_t* counts) {
  const std::int64_t total = std::accumulate(counts, counts + kNoiseBins, std::int64_t{0});
  require(total > 0, "the mask is empty: it selects no pixel");
  std::uint32_t bin = 0;
  std::int64_t below = 0;
  for (; 2 * (below + counts[bin]) < total; ++bin) below += counts[bin];
  const double within =
      static_cast<double>(total - 2 * below) / static_cast<double>(2 * counts[bin]);
  const auto edge = [](std::uint32_t i) { return std::sqrt(std::bit_cast<float>(i << kBinShift)); };
  return std::lerp(edge(bin), edge(bin + 1), within);
}

}  // namespace

AmplitudeCounter::AmplitudeCounter(const ImagePart& part, Mask mask, double scale,
                                   const Execution& execution)
    : columns_(part.core.shape.columns),
      mask_(mask),
      unit_(static_cast<float>(std::min(std::pow(scale / amplitude_unit(part.levels), 2), 1e30))),
      counts_({2 * Index{worker_count(execution)}, kNoiseBins}) {
  if (part.levels.blank) {
    blank_ = blocks_of_value(cropped(part.window, part.core), *part.levels.blank, execution);
  }
}

void AmplitudeCounter::count(int member, int worker, Index y, const float* even, const float* odd) {
  constexpr Index kRun = kLevelsBlock;
  std::int32_t* counts = &counts_(2 * worker + member, 0);
  const auto count_run = [&](Index left, auto size) {
    if (blank_.size() > 0 && blank_(y / kRun, left / kRun) != 0) return;
    std::uint32_t bins[kRun];
    for (Index i = 0, x = left; i < size; ++i, ++x) {
      const float squared = even[x] * even[x] + odd[x] * odd[x];
      bins[i] = std::bit_cast<std::uint32_t>(unit_ * squared) >> kBinShift;
    }
    if (mask_.data == nullptr) {
      for (Index i = 0; i < size; ++i) ++counts[bins[i]];
    } else {
      for (Index i = 0; i < size; ++i) counts[bins[i]] += mask_(y, left + i) != 0 ? 1 : 0;
    }
  };
  Index left = 0;
  for (; left + kRun <= columns_; left += kRun) {
    count_run(left, std::integral_constant<Index, kRun>{});  // a fixed size, for SIMD
  }
  if (left < columns_) count_run(left, columns_ - left);
}

void AmplitudeCounter::move_counts(int member, std::int64_t* totals) {
  for (Index row = member; row < counts_.shape().rows; row += 2) {
    std::int32_t* counts = &counts_(row, 0);
    for (Index bin = 0; bin < kNoiseBins; ++bin) totals[bin] += std::exchange(counts[bin], 0);
  }
}

// Noise amplitudes follow Rayleigh's law, and shrink in proportion to the wavelength.
double noise_threshold(const LogGaborBank& bank, const PhaseLevels& levels,
                       const std::int64_t* counts, double k) {
  constexpr double kQuarterTurn = std::numbers::pi / 2;
  double scales = 0;
  for (const double wavelength : bank.wavelengths) scales += bank.wavelengths[0] / wavelength;
  const double mode = amplitude_unit(levels) * median_amplitude(counts) / std::sqrt(std::log(4.0));
  return scales * mode * (std::sqrt(kQuarterTurn) + k * std::sqrt(2 - kQuarterTurn));
}

void noise_thresholds(const LogGaborBank& bank, const PhaseLevels& levels,
                      View<const std::int64_t> counts, double k, std::span<double> out) {
  validate(bank);
  require_within("k", k, 0, 1000);
  require_planes(Stack(counts, 1, 0), 1, {bank.orientations, kNoiseBins});
  require(std::ssize(out) == bank.orientations, "there is room for ", out.size(),
          " thresholds, and the bank has ", bank.orientations, " orientations");
  for (int i = 0; i < bank.orientations; ++i) {
    out[i] = noise_threshold(bank, levels, counts.row(i), k);
  }
}

}  // namespace striate
