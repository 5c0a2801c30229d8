// Log-Gabor filters as a FilterSet: where each has gain, and which are mirror partners.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "filters/log_gabor/gains.hpp"
#include "filters/orientations.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

using std::numbers::pi;

// A point on the outer edge of the region that matters, for a filter of unit frequency along +x.
struct ContourPoint {
  double cos;
  double sin;
  double radius;
};
using Contour = std::array<ContourPoint, 65>;

// Where the gain has fallen to `gain`.
Contour outer_contour(Spread spread, double radial, double angular, double gain) {
  const double depth = -std::log(gain);
  const bool gaussian = spread == Spread::gaussian;
  const double reach = std::min(pi, (gaussian ? std::sqrt(depth) : pi / 2) / angular);
  Contour contour{};
  for (std::size_t i = 0; i < contour.size(); ++i) {
    // The points crowd at the two ends, where the contour turns fastest.
    const double angle = reach * std::cos(pi * static_cast<double>(i) / (contour.size() - 1));
    const double spent = gaussian ? std::pow(angular * angle, 2)
                                  : -2 * std::log(std::abs(std::cos(angular * angle)));
    contour[i] = {std::cos(angle), std::sin(angle),
                  std::exp(std::sqrt(std::max(0.0, depth - spent)) / radial)};
  }
  return contour;
}

// The box around what lies inside the contour and under the Nyquist frequency. It also reaches to
// the origin, where images have far more power than in the passband.
Passband bounding_box(const Contour& contour, double frequency, double direction, Shape period) {
  const double cos = std::cos(direction);
  const double sin = std::sin(direction);
  double low[2] = {};
  double high[2] = {};
  for (const ContourPoint& point : contour) {
    const double unit[2] = {point.sin * cos + point.cos * sin, point.cos * cos - point.sin * sin};
    const double radius =
        std::min(frequency * point.radius, 0.5 / std::max(std::abs(unit[0]), std::abs(unit[1])));
    for (int axis = 0; axis < 2; ++axis) {
      low[axis] = std::min(low[axis], radius * unit[axis]);
      high[axis] = std::max(high[axis], radius * unit[axis]);
    }
  }
  const auto bins = [](double extent, Index length) {  // 1% covers the gaps between the points
    return std::min(length / 2, static_cast<Index>(1.01 * extent * static_cast<double>(length)));
  };
  return {{-bins(-low[0], period.rows), bins(high[0], period.rows)},
          {-bins(-low[1], period.columns), bins(high[1], period.columns)}};
}

std::vector<LogGabor> make_filters(const LogGaborBank& bank, std::span<const double> angles,
                                   Shape period) {
  const double half_maximum = std::sqrt(std::numbers::ln2);
  const auto narrow = [](double value) { return static_cast<float>(value); };
  std::vector<LogGabor> filters;
  for (int scale = 0; scale < bank.scales(); ++scale) {
    const double wavelength = bank.wavelengths[scale];
    const double octaves = at_scale(bank.bandwidth_octaves, bank.octaves_by_scale, scale);
    const double degrees = at_scale(bank.degrees(), bank.degrees_by_scale, scale);
    const double radial = half_maximum / (octaves * std::numbers::ln2 / 2);
    const double angular =
        (bank.spread == Spread::gaussian ? half_maximum : pi / 4) / (degrees * pi / 360);
    const double tolerance = bank.sampling.tolerance;
    const Contour outer = outer_contour(bank.spread, radial, angular, tolerance / 10);
    const Contour inner = outer_contour(bank.spread, radial, angular, std::sqrt(tolerance));
    for (const double angle : angles) {
      const double mirror = std::copysign(pi, angle) - angle;
      filters.push_back(
          {.log_frequency = narrow(-std::log(wavelength)),
           .radial = narrow(radial),
           .angular = narrow(angular),
           .spread = bank.spread,
           .has_cutoff = bank.cutoff.has_value(),
           .log_cutoff = narrow(std::log(bank.cutoff.value_or(1))),
           .cutoff_power = narrow(2 * bank.cutoff_order),
           .direction = {{narrow(angle), narrow(mirror)}, {narrow(-angle), narrow(-mirror)}},
           .passband = bounding_box(outer, 1 / wavelength, angle, period),
           .core = bounding_box(inner, 1 / wavelength, angle, period)});
    }
  }
  return filters;
}

class LogGaborSet final : public FilterSet {
 public:
  LogGaborSet(const LogGaborBank& settings, Shape image, const Execution& execution)
      : FilterSet(image, settings.boundary, settings.sampling),
        bank_(settings),
        orientations_(settings.orientations, settings.angles),
        filters_(make_filters(settings, orientations_.angles(), period())),
        polar_(period(), execution) {}

  [[nodiscard]] const LogGaborBank& bank() const { return bank_; }
  [[nodiscard]] int count() const override { return bank_.filters(); }
  [[nodiscard]] Passband passband(int filter) const override { return filters_[filter].passband; }
  [[nodiscard]] Passband core(int filter) const override { return filters_[filter].core; }

  void add_gains(int filter, float weight, FrequencyBlock block, View<float> sums) const override {
    const float* polar = polar_.block(block.x) + 2 * sums.columns * block.y;
    dispatch<GainKernels>([&](auto kernels) {
      kernels.add_gains(filters_[filter], weight, block.negative_y, block.negative_x, polar,
                        sums.rows, sums.data);
    });
  }

  [[nodiscard]] int mirror_partner(int filter) const override {
    return orientations_.mirror_partner(filter);
  }

  [[nodiscard]] Index bytes() const override {
    return polar_.values.bytes() + count() * Index{sizeof(LogGabor)};
  }

 private:
  LogGaborBank bank_;
  Orientations orientations_;
  std::vector<LogGabor> filters_;
  PolarGrid polar_;
};

}  // namespace

std::shared_ptr<const FilterSet> filter_set(const LogGaborBank& bank, Shape shape,
                                            const Execution& execution) {
  validate(bank);
  return std::make_shared<const LogGaborSet>(bank, shape, execution);
}

void transfer(const LogGaborBank& bank, Stack<float> out, const Execution& execution) {
  LogGaborBank periodic = bank;
  periodic.boundary = Boundary::periodic;
  transfer(*filter_set(periodic, out.shape(), execution), out, execution);
}

BankPlan::BankPlan(const LogGaborBank& bank, Shape shape, const Execution& execution)
    : BankPlan(striate::filter_set(bank, shape, execution), false, execution) {}

BankPlan BankPlan::sampled(const LogGaborBank& bank, Shape shape, const Execution& execution) {
  return {striate::filter_set(bank, shape, execution), true, execution};
}

const LogGaborBank& BankPlan::bank() const {
  const auto* set = dynamic_cast<const LogGaborSet*>(&filter_set());
  if (set == nullptr) refuse("the plan was not made from a log-Gabor bank");
  return set->bank();
}

void validate(const LogGaborBank& bank) {
  require_scales_and_angles(bank.wavelengths, bank.orientations, bank.angles);
  // Narrower filters would need angles and radii finer than float32's.
  require_bandwidths("bandwidth_octaves", bank.bandwidth_octaves, bank.octaves_by_scale,
                     bank.scales(), 0.05, 20);
  require_bandwidths("bandwidth_degrees", bank.degrees(), bank.degrees_by_scale, bank.scales(), 0.5,
                     720);
  require_within("cutoff_order", bank.cutoff_order, 1, 100);
  validate(bank.sampling);
  if (bank.cutoff) require_within("cutoff", *bank.cutoff, 0.001, 1);
}

PolarGrid::PolarGrid(Shape periods, const Execution& execution)
    : period(periods), rows(periods.rows / 2 + 1) {
  const Index lanes = simd_lanes();
  const Index blocks = ceil_div(period.columns / 2 + 1, lanes);
  values.reserve(2 * blocks * lanes * rows);
  parallel_for(blocks, execution, [&](Index block, int) {
    dispatch<GainKernels>([&](auto kernels) { kernels.fill_block(*this, block * lanes); });
  });
}

}  // namespace striate
