// Scenarios for the log-Gabor engine and the Gaussian jets.
#include <algorithm>
#include <cmath>

#include "striate/congruency.hpp"
#include "striate/gabor.hpp"
#include "striate/grey.hpp"
#include "striate/jet.hpp"
#include "striate/missing.hpp"
#include "striate/pooling.hpp"
#include "striate/spectrum.hpp"
#include "striate/structure.hpp"
#include "trial.hpp"

namespace striate::driver {
namespace {

LogGaborBank any_bank(Trial& trial) {
  LogGaborBank bank;
  bank.wavelengths.resize(trial.between(1, 3));
  for (double& wavelength : bank.wavelengths) wavelength = std::exp2(trial.real(1, 7));
  bank.orientations = trial.integer(1, 6);
  bank.bandwidth_octaves = trial.real(0.3, 3);
  if (trial.one_in(2)) bank.bandwidth_degrees = trial.real(5, 120);
  if (trial.one_in(2)) bank.boundary = Boundary::periodic;
  if (trial.one_in(4)) bank.spread = Spread::raised_cosine;
  if (trial.one_in(4)) bank.cutoff = trial.real(0.1, 0.5);
  validate(bank);
  return bank;
}

BankPlan any_plan(Trial& trial) {
  const LogGaborBank bank = any_bank(trial);
  const Shape shape = trial.shape(1, 70);
  std::optional<BankPlan> plan;
  trial.call(Heap::used, [&](const Execution& how) { plan.emplace(bank, shape, how); });
  return *plan;
}

double any_sigma(Trial& trial) { return std::exp2(trial.real(-1, trial.one_in(4) ? 9 : 3)); }

template <class T>
View<const T> any_mask(Trial& trial, Shape shape) {
  std::vector<double> marks = trial.content(shape);
  for (double& mark : marks) mark = mark > 0.4;
  return trial.input<T>(shape, marks);
}

// Any kind of bank, at any tolerance and stride.
std::shared_ptr<const FilterSet> any_set(Trial& trial, Shape shape, bool kernels_too) {
  LogGaborBank bank = any_bank(trial);
  bank.sampling = {trial.one_in(2) ? 1e-4 : 1e-2, trial.one_in(2) ? 1 : trial.integer(2, 5)};
  if (trial.one_in(2)) return filter_set(bank, shape);
  if (!kernels_too || trial.one_in(2)) {
    return filter_set(GaborBank{.wavelengths = bank.wavelengths,
                                .orientations = bank.orientations,
                                .aspect = trial.real(0.5, 2),
                                .boundary = bank.boundary,
                                .sampling = bank.sampling},
                      shape);
  }
  KernelBank kernels{.boundary = static_cast<Boundary>(trial.between(0, 2)),
                     .sampling = bank.sampling};
  for (const Index largest = trial.one_in(2) ? 5 : 20;
       kernels.kernels.empty() || !trial.one_in(3);) {
    const Shape size{trial.between(1, largest), trial.between(1, largest)};
    kernels.add(trial.input<float>(size, trial.content(size)));
    if (trial.one_in(3)) kernels.kernels.back().values[0] = {1, 1};
  }
  return filter_set(kernels, shape);
}

SCENARIO_OF(maps) {
  const BankPlan plan(any_set(trial, trial.shape(1, 70), true));
  const auto images = trial.images(plan.shape());
  const Index planes = plan.filters() * std::ssize(images);
  if (trial.one_in(2)) {
    const auto out = trial.outputs<float>(planes, plan.output_shape());
    const bool even = trial.one_in(3);
    trial.call(Heap::untouched, [&](const Execution& how) {
      even ? even_responses(plan, images, out, how) : energy(plan, images, out, how);
    });
  } else {
    const auto out = trial.outputs<std::complex<float>>(planes, plan.output_shape());
    trial.call(Heap::untouched, [&](const Execution& how) { responses(plan, images, out, how); });
  }
}

SCENARIO_OF(signals) {
  const Image signals = trial.image(trial.shape(1, 70));
  const BankPlan plan(any_set(trial, {1, signals.shape.columns}, false));
  const Shape each{plan.filters(), plan.output_shape().columns};
  const auto energies = trial.outputs<float>(signals.shape.rows, each);
  const auto parts = trial.outputs<std::complex<float>>(signals.shape.rows, each);
  trial.call(Heap::untouched, [&](const Execution& how) {
    profile_energy(plan, signals, energies, how);
    profile_responses(plan, signals, parts, how);
  });
}

SCENARIO_OF(transfer) {
  const LogGaborBank bank = any_bank(trial);
  const auto out = trial.outputs<float>(bank.filters(), trial.shape());
  trial.call(Heap::used, [&](const Execution& how) { transfer(bank, out, how); });
}

SCENARIO_OF(pooling) {
  const BankPlan plan = any_plan(trial);
  const auto images = trial.images(plan.shape());
  std::vector<Statistic> statistics;
  for (int kind = 0; kind < 4; ++kind) {
    if (trial.one_in(2)) statistics.push_back(static_cast<Statistic>(kind));
  }
  Pooling pooling{.statistics = statistics};
  if (!trial.one_in(4)) pooling.cell = trial.shape(1, 40);
  if (trial.one_in(2)) pooling.mask = any_mask<std::uint8_t>(trial, plan.shape());
  const auto out = trial.outputs<float>(
      std::max<Index>(std::ssize(statistics), 1) * std::ssize(images) * plan.filters(),
      pooled_shape(plan.shape(), pooling.cell));
  trial.call(Heap::untouched,
             [&](const Execution& how) { pooled_energy(plan, images, pooling, out, how); });
}

// Writes each filter's energy, or else its even part less its odd.
struct Collector : Sink {
  void take(const Tile& tile) override {
    for (Index y = 0; y < tile.shape.rows; ++y) {
      for (Index x = 0; x < tile.shape.columns; ++x) {
        out[tile.filter - first](tile.top + y, x) =
            tile.energy.data ? tile.energy(y, x) : tile.even(y, x) - tile.odd(y, x);
      }
    }
  }
  Stack<float> out;
  int first = 0;
};

SCENARIO_OF(spectrum) {
  const BankPlan plan = any_plan(trial);
  const Image image = trial.image(plan.shape());
  Spectrum spectrum;
  trial.call(Heap::untouched, [&](const Execution& how) { spectrum.analyse(plan, image, how); });
  trial.record(spectrum.mean(), spectrum.scale(), spectrum.range());

  Collector sink;
  sink.first = trial.integer(0, plan.filters() - 1);
  std::vector<int> filters;
  for (int filter = sink.first; filter < plan.filters(); ++filter) filters.push_back(filter);
  sink.out = trial.outputs<float>(std::ssize(filters), plan.shape());
  const bool wants_energy = trial.one_in(2);
  const Request request{wants_energy, !wants_energy || trial.one_in(2), filters, trial.one_in(2),
                        trial.one_in(2)};
  trial.call(Heap::untouched, [&](const Execution& how) { spectrum.stream(request, sink, how); });

  const auto one = trial.output<std::complex<float>>(plan.shape());
  trial.call(Heap::untouched,
             [&](const Execution& how) { spectrum.response(sink.first, one, how); });

  std::vector<float> weights(plan.filters());
  for (float& weight : weights) weight = static_cast<float>(trial.between(-1, 1));
  const auto sum = trial.output<float>(plan.shape());
  trial.call(Heap::untouched,
             [&](const Execution& how) { spectrum.synthesise(weights, sum, how); });
}

SCENARIO_OF(congruency) {
  const CongruencyFilters filters{
      .scales = trial.integer(2, 4),
      .orientations = trial.integer(2, 6),
      .boundary = trial.one_in(2) ? Boundary::reflect : Boundary::periodic};
  const Shape shape = trial.shape(1, 70);
  const BankPlan plan(congruency_bank(filters), shape);
  const Image image = trial.image(shape);
  const auto map = [&] { return trial.output<float>(shape); };
  const CongruencyMaps out{map(), map(), map(), map()};
  CongruencySettings settings;
  if (trial.one_in(2)) settings.mask = any_mask<std::uint8_t>(trial, shape);
  trial.call(Heap::untouched,
             [&](const Execution& how) { phase_congruency(plan, image, settings, out, how); });
}

SCENARIO_OF(missing) {
  const Image image = trial.image(trial.shape());
  const auto mask = any_mask<std::uint8_t>(trial, image.shape);
  const auto present = trial.output<std::uint8_t>(image.shape);
  const auto filled = trial.output<float>(image.shape);
  trial.call(Heap::untouched, [&](const Execution& how) {
    for (Index y = 0; y < mask.rows; ++y) std::copy_n(mask.row(y), mask.columns, present.row(y));
    drop_stuck_pixels(image, present, how);
    centred_grey(image, std::nullopt, filled, how);
    fill_missing(filled, present, how);
  });
}

SCENARIO_OF(grey) {
  const Image image = trial.image(trial.shape());
  std::optional<View<const bool>> region;
  if (trial.one_in(2)) region = any_mask<bool>(trial, image.shape);
  const auto out = trial.output<float>(image.shape);
  GreyLevels levels;
  trial.call(Heap::untouched,
             [&](const Execution& how) { levels = centred_grey(image, region, out, how); });
  trial.record(levels.mean, levels.scale, levels.deviation);
}

SCENARIO_OF(jets) {
  const Shape shape = trial.shape(1, 90);
  const auto images = trial.images(shape);
  const double sigma = any_sigma(trial);
  const int order = trial.integer(0, kMaxJetOrder);
  const auto out = trial.outputs<float>(std::ssize(images) * jet_terms(order), shape);
  trial.call(Heap::untouched, [&](const Execution& how) {
    images.size() > 1 ? jet(images, sigma, order, out, how)
                      : jet(images[0], sigma, order, out, how);
  });
  const auto rows = trial.outputs<float>(shape.rows, {order + 1, shape.columns});
  trial.call(Heap::untouched,
             [&](const Execution& how) { profile_jets(images[0], sigma, order, rows, how); });
}

SCENARIO_OF(structure) {
  const Shape shape = trial.shape();
  const auto images = trial.images(shape);
  const double sigma = any_sigma(trial);
  const BifOptions bif{trial.one_in(2) ? 0 : 0.05, trial.one_in(2)};
  const auto labels = [&] { return trial.outputs<std::uint8_t>(std::ssize(images), shape); };
  const auto features = labels();
  const auto classes = labels();
  const auto counts = trial.output<std::int64_t>({std::ssize(images), kBifColumns});
  trial.call(Heap::untouched, [&](const Execution& how) {
    basic_image_features(images, sigma, features, bif, how);
    basic_image_features(images[0], sigma, features[0], bif, how);
  });
  trial.call(Heap::untouched, [&](const Execution& how) {
    gtt_classes(images, sigma, classes, {.flatness = bif.flatness}, how);
    gtt_classes(images[0], sigma, classes[0], {}, how);
  });
  const auto mask = any_mask<std::uint8_t>(trial, shape);
  trial.call(Heap::untouched, [&](const Execution& how) {
    bif_columns(images, sigma, counts, bif.flatness, how);
    if (bif.oriented) bif_columns(images, sigma, counts, bif.flatness, mask, how);
  });
}

SCENARIO_OF(class_counts) {
  const Image image = trial.image(trial.shape(3, 60));
  const std::array sigmas{trial.real(1, 2), trial.real(2, 4)};
  const ClassCounting counting{.sigmas = sigmas,
                               .grid = {trial.between(1, 3), trial.between(1, 3)}};
  const auto table = [&](Index classes) {
    return trial.output<std::int64_t>({counting.grid.size(), classes});
  };
  const ClassCounts counts{table(2 * kBifClasses), table(2 * kGttClasses), table(kBifColumns)};
  trial.call(Heap::used,
             [&](const Execution& how) { count_classes(image, counting, counts, how); });
}

}  // namespace
}  // namespace striate::driver
