// Log-Gabor filters as a FilterSet: where each has gain, and which are mirror partners.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "filters/log_gabor/gains.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

using std::numbers::pi;

// Gains under exp(-kDepth), or 1e-5, may be dropped: a tenth of the promised error. A filter's
// box also reaches to the origin, where images have far more power than in the passband.
constexpr double kDepth = 11.5;

// The outer contour at kDepth, for a filter of unit frequency along +x.
struct ContourPoint {
  double cos;
  double sin;
  double radius;
};
using Contour = std::array<ContourPoint, 65>;

Contour outer_contour(Spread spread, double radial, double angular) {
  const bool gaussian = spread == Spread::gaussian;
  const double reach = std::min(pi, (gaussian ? std::sqrt(kDepth) : pi / 2) / angular);
  Contour contour{};
  for (std::size_t i = 0; i < contour.size(); ++i) {
    // The points crowd at the two ends, where the contour turns fastest.
    const double angle = reach * std::cos(pi * static_cast<double>(i) / (contour.size() - 1));
    const double spent = gaussian ? std::pow(angular * angle, 2)
                                  : -2 * std::log(std::abs(std::cos(angular * angle)));
    contour[i] = {std::cos(angle), std::sin(angle),
                  std::exp(std::sqrt(std::max(0.0, kDepth - spent)) / radial)};
  }
  return contour;
}

// The box around what lies inside the contour and under the Nyquist frequency.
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

class LogGaborSet final : public FilterSet {
 public:
  LogGaborSet(const LogGaborBank& settings, Shape image, const Execution& execution)
      : FilterSet(image, settings.boundary),
        bank_(settings),
        filters_(make_filters(settings, period())),
        polar_(period(), execution) {}

  [[nodiscard]] const LogGaborBank& bank() const { return bank_; }
  [[nodiscard]] int count() const override { return bank_.filters(); }
  [[nodiscard]] Passband passband(int filter) const override { return filters_[filter].passband; }

  void add_gains(int filter, float weight, FrequencyBlock block, View<float> sums) const override {
    const float* polar = polar_.block(block.x) + 2 * sums.columns * block.y;
    dispatch<GainKernels>([&](auto kernels) {
      kernels.add_gains(filters_[filter], weight, block.negative_y, block.negative_x, polar,
                        sums.rows, sums.data);
    });
  }

  // Mirroring turns the angle t into pi - t. That of orientation 0 is not in the bank.
  [[nodiscard]] int mirror_partner(int filter) const override {
    const int orientation = filter % bank_.orientations;
    const int partner = filter + bank_.orientations - 2 * orientation;
    return orientation == 0 || partner == filter ? -1 : partner;
  }

  [[nodiscard]] Index bytes() const override {
    return polar_.values.bytes() + count() * Index{sizeof(LogGabor)};
  }

 private:
  LogGaborBank bank_;
  std::vector<LogGabor> filters_;
  PolarGrid polar_;
};

std::shared_ptr<const FilterSet> log_gabor_set(const LogGaborBank& bank, Shape shape,
                                               const Execution& execution) {
  validate(bank);
  return std::make_shared<const LogGaborSet>(bank, shape, execution);
}

}  // namespace

BankPlan::BankPlan(const LogGaborBank& bank, Shape shape, const Execution& execution)
    : BankPlan(log_gabor_set(bank, shape, execution)) {}

BankPlan BankPlan::sampled(const LogGaborBank& bank, Shape shape, const Execution& execution) {
  return sampled(log_gabor_set(bank, shape, execution));
}

const LogGaborBank& BankPlan::bank() const {
  const auto* set = dynamic_cast<const LogGaborSet*>(&filter_set());
  if (set == nullptr) refuse("the plan was not made from a log-Gabor bank");
  return set->bank();
}

void validate(const LogGaborBank& bank) {
  require(!bank.wavelengths.empty(), "a bank needs at least one wavelength");
  for (const double wavelength : bank.wavelengths) {
    require_within("a wavelength", wavelength, 2, 100000);
  }
  require_within("orientations", bank.orientations, 1, 360);
  require(std::ssize(bank.wavelengths) * bank.orientations <= kMaxFilters, "the bank has ",
          bank.wavelengths.size(), " x ", bank.orientations, " filters; the limit is ",
          kMaxFilters);
  // Narrower filters would need angles and radii finer than float32's.
  require_within("bandwidth_octaves", bank.bandwidth_octaves, 0.05, 20);
  require_within("bandwidth_degrees", bank.degrees(), 0.5, 720);
  if (bank.cutoff) require_within("cutoff", *bank.cutoff, 0.001, 1);
}

std::vector<LogGabor> make_filters(const LogGaborBank& bank, Shape period) {
  const double half_maximum = std::sqrt(std::numbers::ln2);
  const double radial = half_maximum / (bank.bandwidth_octaves * std::numbers::ln2 / 2);
  const double angular =
      (bank.spread == Spread::gaussian ? half_maximum : pi / 4) / (bank.degrees() * pi / 360);
  const Contour contour = outer_contour(bank.spread, radial, angular);

  std::vector<LogGabor> filters;
  filters.reserve(bank.filters());
  for (const double wavelength : bank.wavelengths) {
    for (int orientation = 0; orientation < bank.orientations; ++orientation) {
      const double direction = pi * orientation / bank.orientations;
      const auto narrow = [](double value) { return static_cast<float>(value); };
      filters.push_back({.log_frequency = narrow(-std::log(wavelength)),
                         .radial = narrow(radial),
                         .angular = narrow(angular),
                         .spread = bank.spread,
                         .has_cutoff = bank.cutoff.has_value(),
                         .log_cutoff = narrow(std::log(bank.cutoff.value_or(1))),
                         .direction = {{narrow(direction), narrow(pi - direction)},
                                       {narrow(-direction), narrow(direction - pi)}},
                         .passband = bounding_box(contour, 1 / wavelength, direction, period)});
    }
  }
  return filters;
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
