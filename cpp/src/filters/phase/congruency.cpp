// Phase congruency and phase symmetry: their filters, their checks and their outputs.
#include "striate/congruency.hpp"

#include <cmath>
#include <numbers>

#include "filters/phase/sweep.hpp"
#include "image/pixels.hpp"
#include "runtime/batch.hpp"
#include "runtime/overlap.hpp"
#include "runtime/require.hpp"
#include "striate/spectrum.hpp"

namespace striate {
namespace {

class CongruencyMeasure final : public PhaseMeasure {
 public:
  CongruencyMeasure(const CongruencySettings& settings, const CongruencyMaps& out)
      : cutoff_(static_cast<float>(settings.cutoff)),
        gain_(static_cast<float>(settings.gain)),
        angles_(out.orientation.data != nullptr),
        out_(out) {}

  [[nodiscard]] int sums() const override { return angles_ ? kCongruencySums : kMomentSums; }
  [[nodiscard]] int kept_runs(int scales) const override { return 2 * (scales - 1); }

  void keep(int scale, const float* even, const float* odd, View<float> runs) const override {
    copy_parts(even, odd, {runs.row(2 * Index{scale}), {2, runs.columns}, runs.stride});
  }

  void add(const PhaseRow& row, int orientation, Index y, Index x) const override {
    const auto if_wanted = [&](const Stack<float>& maps) {
      return maps.planes > 0 ? &maps[orientation](y, x) : nullptr;
    };
    if (out_.amplitudes.planes > 0) require_float_range({.scale = row.scale});
    dispatch<PhaseKernels>([&](auto kernels) {
      kernels.add_congruency(row, cutoff_, gain_, angles_, if_wanted(out_.by_orientation),
                             if_wanted(out_.amplitudes));
      if (!row.last) return;
      kernels.conclude_congruency(row, &out_.edges(y, x), &out_.corners(y, x),
                                  angles_ ? &out_.orientation(y, x) : nullptr,
                                  angles_ ? &out_.phase(y, x) : nullptr);
    });
  }

 private:
  float cutoff_;
  float gain_;
  bool angles_;
  const CongruencyMaps& out_;
};

class SymmetryMeasure final : public PhaseMeasure {
 public:
  SymmetryMeasure(const SymmetrySettings& settings, const SymmetryMaps& out)
      : polarity_(settings.polarity), out_(out) {}

  [[nodiscard]] int sums() const override { return kSymmetrySums; }
  [[nodiscard]] int kept_runs(int /*scales*/) const override { return 2; }

  void keep(int scale, const float* even, const float* odd, View<float> runs) const override {
    dispatch<PhaseKernels>([&](auto kernels) {
      kernels.keep_symmetry(even, odd, runs.columns, polarity_, scale == 0, runs.row(0),
                            runs.row(1));
    });
  }

  void add(const PhaseRow& row, int /*orientation*/, Index y, Index x) const override {
    dispatch<PhaseKernels>([&](auto kernels) {
      kernels.add_symmetry(row, polarity_);
      if (row.last) kernels.conclude_symmetry(row, &out_.symmetry(y, x), &out_.orientation(y, x));
    });
  }

 private:
  int polarity_;
  const SymmetryMaps& out_;
};

template <class Settings, class Maps>
NoiseRule noise_rule(const Settings& settings, const Maps& out) {
  return {settings.k, settings.mask, settings.noise_threshold, out.noise_threshold};
}

void require_maps(std::span<const Image> images, Stack<float> maps, Index planes, Shape shape) {
  require_planes(maps, planes, shape);
  require_apart(images, maps);
}

void require_call(const LogGaborBank& bank, std::span<const Image> images,
                  const CongruencySettings& settings, const CongruencyMaps& out, Shape shape) {
  require_phase_settings(bank, noise_rule(settings, out), shape);
  require_within("cutoff", settings.cutoff, 0, 1);
  require_within("gain", settings.gain, 0, 1000);
  for (const View<float>& map : {out.edges, out.corners})
    require_maps(images, {map, 1, 0}, 1, shape);
  if (out.orientation.data != nullptr || out.phase.data != nullptr) {
    for (const View<float>& map : {out.orientation, out.phase})
      require_maps(images, {map, 1, 0}, 1, shape);
  }
  for (const Stack<float>& maps : {out.by_orientation, out.amplitudes}) {
    if (maps.planes != 0) require_maps(images, maps, bank.orientations, shape);
  }
}

void require_call(const LogGaborBank& bank, std::span<const Image> images,
                  const SymmetrySettings& settings, const SymmetryMaps& out, Shape shape) {
  require_phase_settings(bank, noise_rule(settings, out), shape);
  require_within("polarity", settings.polarity, -1, 1);
  for (const View<float>& map : {out.symmetry, out.orientation}) {
    require_maps(images, {map, 1, 0}, 1, shape);
  }
}

template <class Measure, class Settings, class Maps>
void measure_batch(const BankPlan& plan, std::span<const Image> images, const Settings& settings,
                   std::span<const Maps> out, const Execution& execution) {
  require(out.size() == images.size(), "there are ", images.size(), " images, but ", out.size(),
          " sets of maps");
  for (std::size_t i = 0; i < out.size(); ++i) {
    require_call(plan.bank(), images.subspan(i, 1), settings, out[i], plan.shape());
  }
  for_batch("image", std::ssize(images), plan.shape().size(), execution, [&](Index i) {
    sweep_image(plan, images[i], nullptr, noise_rule(settings, out[i]), settings.tile_above,
                Measure(settings, out[i]), execution);
  });
}

}  // namespace

LogGaborBank congruency_bank(const CongruencyFilters& filters) {
  require_within("scales", filters.scales, 2, kMaxPhaseScales);
  require_within("ratio", filters.ratio, 1.01, 100);
  require_within("sigma_ratio", filters.sigma_ratio, 0.01, 0.98);
  const double full_width = 2 * std::sqrt(2 * std::numbers::ln2);
  LogGaborBank bank{.wavelengths = {},
                    .orientations = filters.orientations,
                    .bandwidth_octaves = -full_width * std::log2(filters.sigma_ratio),
                    .bandwidth_degrees = 360.0 / std::max(1, filters.orientations),
                    .boundary = filters.boundary,
                    .spread = Spread::raised_cosine,
                    .cutoff = 0.45};
  for (int scale = 0; scale < filters.scales; ++scale) {
    bank.wavelengths.push_back(filters.min_wavelength * std::pow(filters.ratio, scale));
  }
  validate(bank);
  return bank;
}

LogGaborBank symmetry_bank(const CongruencyFilters& filters) {
  LogGaborBank bank = congruency_bank(filters);
  bank.cutoff = 0.4;
  bank.cutoff_order = 10;
  return bank;
}

void phase_congruency(const BankPlan& plan, const Image& image, const CongruencySettings& settings,
                      const CongruencyMaps& out, const Execution& execution) {
  phase_congruency(plan, {&image, 1}, settings, {&out, 1}, execution);
}

void phase_congruency(const BankPlan& plan, std::span<const Image> images,
                      const CongruencySettings& settings, std::span<const CongruencyMaps> out,
                      const Execution& execution) {
  measure_batch<CongruencyMeasure>(plan, images, settings, out, execution);
}

void phase_congruency(const Spectrum& spectrum, const Image& image,
                      const CongruencySettings& settings, const CongruencyMaps& out,
                      const Execution& execution) {
  const BankPlan& plan = spectrum.plan();
  require_call(plan.bank(), {&image, 1}, settings, out, plan.shape());
  sweep_image(plan, image, &spectrum, noise_rule(settings, out), settings.tile_above,
              CongruencyMeasure(settings, out), execution);
}

void phase_congruency(const BankPlan& plan, const ImagePart& part,
                      const CongruencySettings& settings, const CongruencyMaps& out,
                      const Execution& execution) {
  require_call(plan.bank(), {&part.window, 1}, settings, out, part.core.shape);
  require(!settings.noise_threshold.empty(), "a part needs the whole image's noise_threshold");
  sweep_part(plan, part, nullptr, noise_rule(settings, out), CongruencyMeasure(settings, out), 0, 0,
             execution);
}

void phase_symmetry(const BankPlan& plan, const Image& image, const SymmetrySettings& settings,
                    const SymmetryMaps& out, const Execution& execution) {
  phase_symmetry(plan, {&image, 1}, settings, {&out, 1}, execution);
}

void phase_symmetry(const BankPlan& plan, std::span<const Image> images,
                    const SymmetrySettings& settings, std::span<const SymmetryMaps> out,
                    const Execution& execution) {
  measure_batch<SymmetryMeasure>(plan, images, settings, out, execution);
}

}  // namespace striate
