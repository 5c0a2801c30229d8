#include "striate/monogenic.hpp"

#include <cmath>

#include "engine/batch.hpp"
#include "filters/phase/kernels.hpp"
#include "image/pixels.hpp"
#include "runtime/overlap.hpp"

namespace striate {
namespace {

// Two filters, whose odd parts are the Riesz transforms along (1, 1) and (-1, 1). Unlike a pair
// along the axes, these are mirror partners, so under Boundary::reflect they cost one transform.
class RieszSet final : public FilterSet {
 public:
  RieszSet(const MonogenicFilter& filter, Shape image)
      : FilterSet(image, filter.boundary),
        log_frequency_(-std::log(filter.wavelength)),
        radial_(1 / (std::sqrt(2.0) * -std::log(filter.sigma_ratio))) {}

  [[nodiscard]] int count() const override { return 2; }
  [[nodiscard]] int mirror_partner(int filter) const override { return 1 - filter; }

  [[nodiscard]] Passband passband(int /*filter*/) const override {
    constexpr double kLeastGain = 1e-5;
    const double reach = std::exp(log_frequency_ + std::sqrt(-std::log(kLeastGain)) / radial_);
    const auto band = [&](Index length) {
      const auto bins = static_cast<Index>(std::min(reach, 0.5) * static_cast<double>(length));
      return Band{-bins, bins};
    };
    return {band(period().rows), band(period().columns)};
  }

  void add_gains(int filter, float weight, FrequencyBlock block, View<float> sums) const override {
    const RieszGain gain{.log_frequency = static_cast<float>(log_frequency_),
                         .radial = static_cast<float>(radial_),
                         .x = filter == 0 ? 1.F : -1.F,
                         .y = 1,
                         .period = period()};
    dispatch<PhaseKernels>(
        [&](auto kernels) { kernels.add_riesz_gains(gain, weight, block, sums); });
  }

 private:
  double log_frequency_;
  double radial_;
};

// The first odd part to arrive for a row waits in the output's orientation for the second.
class MonogenicSink final : public Sink {
 public:
  MonogenicSink(const MonogenicMaps& out, double scale)
      : out_(out), scale_(static_cast<float>(scale)), is_waiting_(out.amplitude.rows) {}

  void take(const Tile& tile) override {
    dispatch<PhaseKernels>([&](auto kernels) {
      for (Index i = 0, y = tile.top; i < tile.shape.rows; ++i, ++y) {
        float* waiting = out_.orientation.row(y);
        const float* odd = tile.odd.row(i);
        if (std::exchange(is_waiting_[y], 1) == 0) {
          std::copy_n(odd, tile.shape.columns, waiting);
          continue;
        }
        kernels.conclude_monogenic(tile.even.row(i), tile.filter == 0 ? odd : waiting,
                                   tile.filter == 0 ? waiting : odd, tile.shape.columns, scale_,
                                   out_.amplitude.row(y), out_.phase.row(y), waiting);
      }
    });
  }

 private:
  const MonogenicMaps& out_;
  float scale_;
  List<int> is_waiting_;
};

}  // namespace

BankPlan monogenic_plan(const MonogenicFilter& filter, Shape shape) {
  require_within("wavelength", filter.wavelength, 2, 100000);
  require_within("sigma_ratio", filter.sigma_ratio, 0.01, 0.98);
  return BankPlan(std::make_shared<const RieszSet>(filter, shape));
}

void monogenic(const BankPlan& plan, const Image& image, const MonogenicMaps& out,
               const Execution& execution) {
  monogenic(plan, {&image, 1}, {&out, 1}, execution);
}

void monogenic(const BankPlan& plan, std::span<const Image> images,
               std::span<const MonogenicMaps> out, const Execution& execution) {
  require(dynamic_cast<const RieszSet*>(&plan.filter_set()) != nullptr,
          "the plan was not made by monogenic_plan");
  require(out.size() == images.size(), "there are ", images.size(), " images, but ", out.size(),
          " sets of maps");
  for (std::size_t i = 0; i < out.size(); ++i) {
    const MonogenicMaps& maps = out[i];
    for (const View<float>& map : {maps.amplitude, maps.phase, maps.orientation}) {
      require_planes(Stack(map, 1, 0), 1, plan.shape());
      require_apart(images[i], map);
    }
  }
  for_spectra(plan, images, execution, [&](Index i, const Spectrum& spectrum) {
    require_float_range({.scale = spectrum.scale()});
    MonogenicSink sink(out[i], spectrum.scale());
    spectrum.stream({.energy = false, .response = true, .in_order = true, .normalised = true}, sink,
                    execution);
  });
}

}  // namespace striate
