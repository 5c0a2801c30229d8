// Phase congruency's optional maps, its tiles and parts, symmetry and the monogenic signal.
#include "striate/congruency_parts.hpp"
#include "striate/monogenic.hpp"
#include "striate/spectrum.hpp"
#include "trial.hpp"

namespace striate::driver {
namespace {

CongruencyFilters any_phase_filters(Trial& trial) {
  return {.scales = trial.integer(2, 3),
          .orientations = trial.integer(2, 5),
          .boundary = trial.one_in(2) ? Boundary::reflect : Boundary::periodic};
}

SCENARIO_OF(congruency_of_a_spectrum) {
  const CongruencyFilters filters = any_phase_filters(trial);
  const Shape shape = trial.shape(1, 50);
  const Image image = trial.image(shape);
  const Spectrum spectrum(BankPlan(congruency_bank(filters), shape), image);
  std::vector<double> thresholds(filters.orientations);
  CongruencyMaps out{trial.output<float>(shape), trial.output<float>(shape), {}, {}};
  out.by_orientation = trial.outputs<float>(filters.orientations, shape);
  out.amplitudes = trial.outputs<float>(filters.orientations, shape);
  out.noise_threshold = thresholds;
  trial.call(Heap::untouched,
             [&](const Execution& how) { phase_congruency(spectrum, image, {}, out, how); });
  trial.record_all(thresholds);
}

SCENARIO_OF(congruency_of_a_part) {
  const LogGaborBank bank = congruency_bank(any_phase_filters(trial));
  const Shape shape = trial.shape(1, 50);
  const BankPlan plan(bank, shape);
  const Index top = trial.between(0, shape.rows - 1);
  const Index left = trial.between(0, shape.columns - 1);
  const Shape core{trial.between(1, shape.rows - top), trial.between(1, shape.columns - left)};
  ImagePart part{trial.image(shape), {top, left, core}, {}};
  const auto map = [&] { return trial.output<float>(core); };
  const CongruencyMaps out{map(), map(), map(), map()};
  std::vector<std::int64_t> bins(bank.orientations * kNoiseBins);
  const View<std::int64_t> counts(bins.data(), {bank.orientations, kNoiseBins});
  std::vector<double> thresholds(bank.orientations);
  trial.call(Heap::untouched, [&](const Execution& how) {
    std::ranges::fill(bins, 0);
    part.levels = phase_levels(part.window, {}, how);
    part.levels.blank.reset();  // or a small core might have nothing to count
    tally_noise(plan, part, {}, counts, how);
    noise_thresholds(bank, part.levels, counts, 2, thresholds);
    phase_congruency(plan, part, {.noise_threshold = thresholds}, out, how);
  });
}

SCENARIO_OF(needs_of_a_part) {
  const LogGaborBank bank = congruency_bank({.scales = 2, .orientations = trial.integer(4, 6)});
  const double error = trial.real(0.02, 0.1);
  const Index most = trial.between(1, 90);
  Index halo = 0;
  trial.call(Heap::used, [&](const Execution& how) { halo = phase_halo(bank, error, most, how); });
  trial.record(halo, phase_bytes(bank, trial.shape()));
}

SCENARIO_OF(symmetry) {
  CongruencyFilters filters = any_phase_filters(trial);
  SymmetrySettings settings{.polarity = trial.integer(-1, 1)};
  Shape shape = trial.shape(1, 50);
  const bool tiled = trial.one_in(8);
  if (tiled) {  // the filters are so short that a thin image needs several tiles
    filters.scales = 2;
    shape = {trial.between(1, 20), trial.between(200, 400)};
    settings.tile_above = 1;
  }
  const BankPlan plan(symmetry_bank(filters), shape);
  const Image image = trial.image(shape);
  const SymmetryMaps out{trial.output<float>(shape), trial.output<float>(shape)};
  trial.call(tiled ? Heap::used : Heap::untouched,
             [&](const Execution& how) { phase_symmetry(plan, image, settings, out, how); });
}

SCENARIO_OF(monogenic) {
  const MonogenicFilter filter{trial.real(2, 100), trial.real(0.3, 0.9),
                               trial.one_in(2) ? Boundary::reflect : Boundary::periodic};
  const Shape shape = trial.shape();
  const BankPlan plan = monogenic_plan(filter, shape);
  const Image image = trial.image(shape);
  const auto map = [&] { return trial.output<float>(shape); };
  const MonogenicMaps out{map(), map(), map()};
  trial.call(Heap::untouched, [&](const Execution& how) { monogenic(plan, image, out, how); });
}

}  // namespace
}  // namespace striate::driver
