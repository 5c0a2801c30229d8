// Gabor filters as a FilterSet. Sampling a kernel at the pixels repeats its transform at every
// whole frequency, so a filter's gain is the sum of those copies of its bump that reach the
// spectrum.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "filters/gabor/bumps.hpp"
#include "filters/orientations.hpp"
#include "runtime/require.hpp"
#include "striate/gabor.hpp"

namespace striate {
namespace {

struct Gabor {
  std::vector<GaussianBump> copies;
  Passband passband;
  Passband core;
  double mean_gain = 0;
};

double gain_at_origin(const GaussianBump& bump) {
  const auto towards = [&](const double* axis) {
    return axis[0] * bump.centre[0] + axis[1] * bump.centre[1];
  };
  return std::exp(-std::pow(towards(bump.along), 2) - std::pow(towards(bump.across), 2));
}

// `along` and `across` are the envelope's standard deviations, in pixels.
Gabor make_gabor(double frequency, double angle, double along, double across,
                 const FilterSet& set) {
  const double unit[2] = {std::sin(angle), std::cos(angle)};
  const double sharpness = std::numbers::sqrt2 * std::numbers::pi;
  const GaussianBump bump{{frequency * unit[0], frequency * unit[1]},
                          {sharpness * along * unit[0], sharpness * along * unit[1]},
                          {sharpness * across * unit[1], -sharpness * across * unit[0]}};
  // A bump's flank may lie near the origin, where images have far more power than at its peak.
  // So gains are kept down to a hundredth of the tolerance, and not a tenth.
  const double tolerance = set.sampling().tolerance;
  const double depth = std::sqrt(std::log(100 / tolerance)) / sharpness;
  const double core_share = std::sqrt(-std::log(tolerance) / 2) / sharpness / depth;
  const double reach[2] = {depth * std::hypot(unit[0] / along, unit[1] / across),
                           depth * std::hypot(unit[1] / along, unit[0] / across)};

  Gabor filter;
  const auto cover = [](Band& band, double centre, double extent, Index period) {
    const auto bin = [&](double f) {
      return std::clamp(static_cast<Index>(f * static_cast<double>(period)), -period / 2,
                        period / 2);
    };
    band = {std::min(band.low, bin(centre - extent)), std::max(band.high, bin(centre + extent))};
  };
  const auto most = static_cast<int>(std::max(reach[0], reach[1])) + 2;
  for (int down = -most; down <= most; ++down) {
    for (int right = -most; right <= most; ++right) {
      GaussianBump copy = bump;
      copy.centre[0] += down;
      copy.centre[1] += right;
      filter.mean_gain += gain_at_origin(copy);
      if (std::abs(copy.centre[0]) > 0.5 + reach[0] || std::abs(copy.centre[1]) > 0.5 + reach[1])
        continue;
      filter.copies.push_back(copy);
      cover(filter.passband.y, copy.centre[0], reach[0], set.period().rows);
      cover(filter.passband.x, copy.centre[1], reach[1], set.period().columns);
      cover(filter.core.y, copy.centre[0], core_share * reach[0], set.period().rows);
      cover(filter.core.x, copy.centre[1], core_share * reach[1], set.period().columns);
    }
  }
  return filter;
}

class GaborSet final : public FilterSet {
 public:
  GaborSet(const GaborBank& bank, Shape image)
      : FilterSet(image, bank.boundary, bank.sampling),
        orientations_(bank.orientations, bank.angles) {
    for (Index scale = 0; scale < std::ssize(bank.wavelengths); ++scale) {
      const double wavelength = bank.wavelengths[scale];
      const double ratio =
          std::exp2(at_scale(bank.bandwidth_octaves, bank.octaves_by_scale, scale));
      const double sigma = wavelength / std::numbers::pi * std::sqrt(std::numbers::ln2 / 2) *
                           (ratio + 1) / (ratio - 1);
      for (const double angle : orientations_.angles()) {
        filters_.push_back(make_gabor(1 / wavelength, angle, sigma, sigma / bank.aspect, *this));
      }
    }
  }

  [[nodiscard]] int count() const override { return static_cast<int>(filters_.size()); }
  [[nodiscard]] Passband passband(int filter) const override { return filters_[filter].passband; }
  [[nodiscard]] Passband core(int filter) const override { return filters_[filter].core; }
  [[nodiscard]] double mean_gain(int filter) const override { return filters_[filter].mean_gain; }
  [[nodiscard]] int mirror_partner(int filter) const override {
    return orientations_.mirror_partner(filter);
  }

  void add_gains(int filter, float weight, FrequencyBlock block, View<float> sums) const override {
    for (const GaussianBump& copy : filters_[filter].copies) {
      dispatch<BumpKernels>(
          [&](auto kernels) { kernels.add_gains(copy, period(), weight, block, sums); });
    }
  }

 private:
  Orientations orientations_;
  std::vector<Gabor> filters_;
};

}  // namespace

void validate(const GaborBank& bank) {
  require_scales_and_angles(bank.wavelengths, bank.orientations, bank.angles);
  require_bandwidths("bandwidth_octaves", bank.bandwidth_octaves, bank.octaves_by_scale,
                     std::ssize(bank.wavelengths), 0.1, 8);
  require_within("aspect", bank.aspect, 0.1, 10);
  validate(bank.sampling);
}

std::shared_ptr<const FilterSet> filter_set(const GaborBank& bank, Shape shape) {
  validate(bank);
  return std::make_shared<const GaborSet>(bank, shape);
}

}  // namespace striate
