// Scenarios for the RGFF stages and the measures of a target.
#include <cmath>

#include "striate/patterns.hpp"
#include "striate/target.hpp"
#include "striate/vp.hpp"
#include "trial.hpp"

namespace striate::driver {
namespace {

BankPlan small_plan(Trial& trial) {
  LogGaborBank bank;
  bank.wavelengths.resize(trial.between(1, 3));
  bank.orientations = trial.integer(1, 6);
  if (trial.one_in(3)) bank.boundary = Boundary::periodic;
  return {bank, trial.shape(1, 70)};
}

rgff::Options any_options(Trial& trial) {
  rgff::Options options;
  if (trial.one_in(2)) options.method = rgff::Method::published;
  if (trial.one_in(2)) options.features = trial.integer(1, rgff::kAllFeatures);
  if (trial.one_in(2)) options.exponent = trial.real(1, 8);
  validate(options);
  return options;
}

SCENARIO_OF(patterns) {
  using namespace rgff;
  const BankPlan plan = small_plan(trial);
  const Image image = trial.image(plan.shape());
  const Spectrum spectrum(plan, image);
  PatternOptions options;
  if (trial.one_in(2)) options.count = trial.integer(1, kMaxPatterns);
  if (trial.one_in(2))
    options.arrangement = trial.one_in(2) ? Arrangement::layers : Arrangement::regions;
  PatternModel model;
  trial.call(Heap::used,
             [&](const Execution& how) { model = find_patterns(spectrum, image, options, how); });
  trial.record_all(model.filter_shares);
  const auto presence = trial.outputs<float>(model.count, plan.shape());
  const auto patterns = trial.outputs<float>(model.count, plan.shape());
  trial.call(Heap::used, [&](const Execution& how) {
    map_presence(model, presence, how);
    synthesise_patterns(spectrum, model, presence, patterns, how);
  });
  const auto measured = trial.outputs<float>(model.count, plan.shape());
  const auto regions = trial.output<std::int32_t>(plan.shape());
  trial.call(Heap::used, [&](const Execution& how) {
    measure_presence(patterns, measured, how);
    map_regions(presence, regions, how);
  });
  trial.record_all(bank_for(plan.shape()).wavelengths);
}

SCENARIO_OF(rgff) {
  using namespace rgff;
  const BankPlan plan = small_plan(trial);
  const Image image = trial.image(plan.shape());
  const Options options = any_options(trial);
  const Spectrum spectrum(plan, image);
  FilterDistances distances;
  Clusters clusters;
  trial.call(Heap::used, [&](const Execution& how) {
    const Activity activity = scan_filters(spectrum, options, how);
    const Fixations fixations = fixation_points(activity, active_filters(activity));
    distances = filter_distances(measure_features(spectrum, fixations, options, how), options, how);
    clusters = cluster_filters(activity, distances, options, how);
  });
  trial.record_all(distances.values);
  trial.record_all(clusters.labels);

  const auto patterns = trial.outputs<float>(clusters.count, plan.shape());
  trial.call(Heap::used,
             [&](const Execution& how) { synthesise_patterns(spectrum, clusters, patterns, how); });
  const auto rest = trial.output<float>(plan.shape());
  trial.call(Heap::untouched, [&](const Execution& how) { residual(image, patterns, rest, how); });
}

SCENARIO_OF(vp) {
  using namespace rgff;
  const BankPlan plan = small_plan(trial);
  const Image scene = trial.image(plan.shape(), true);
  const Image empty = trial.image(plan.shape(), true);
  const Options options = any_options(trial);
  Clusters clusters;
  trial.call(Heap::used,
             [&](const Execution& how) { clusters = target_clusters(plan, scene, empty, how); });
  Stack<float> pictures;
  if (trial.one_in(2)) pictures = trial.outputs<float>(2 * clusters.count, plan.shape());
  std::vector<PatternDifference> differences;
  trial.call(Heap::used, [&](const Execution& how) {
    differences = compare_patterns({plan, scene}, {plan, empty}, members(clusters), options,
                                   pictures, {}, how);
  });
  trial.record_all(pattern_contributions(differences, options));
  std::vector<double> light(1);
  trial.call(Heap::used, [&](const Execution& how) {
    light[0] = light_contribution(scene, empty, options, {}, how);
  });
  trial.record_all(light);
}

// An ellipse, which may be one pixel or cross the border.
Mask any_blob(Trial& trial, Shape shape) {
  const Index row = trial.between(0, shape.rows - 1);
  const Index column = trial.between(0, shape.columns - 1);
  const double height = trial.real(0.1, 0.4 * shape.rows);
  const double width = trial.real(0.1, 0.4 * shape.columns);
  std::vector<double> marks;
  for (Index y = 0; y < shape.rows; ++y) {
    for (Index x = 0; x < shape.columns; ++x) {
      marks.push_back(std::hypot((y - row) / height, (x - column) / width) < 1 ? 255 : 0);
    }
  }
  return trial.input<std::uint8_t>(shape, marks);
}

struct Scene {
  explicit Scene(Trial& trial)
      : image(trial.image(trial.shape(2, 80), true)), target(any_blob(trial, image.shape)) {
    // Without a scale, distinctness would enlarge the scene to 500 pixels, which is slow.
    if (!trial.one_in(12)) viewing.pixels_per_degree = trial.real(10, 70);
    if (trial.one_in(4)) viewing.surround = any_blob(trial, image.shape);
    if (trial.one_in(4)) viewing.surround_degrees = trial.real(0.2, 2);
    if (trial.one_in(4)) viewing.ignore = any_blob(trial, image.shape);
  }
  Image image;
  Mask target;
  Viewing viewing;
};

SCENARIO_OF(painting) {
  const Scene scene(trial);
  const Shape shape = bounding_region(scene.target).shape;
  const auto out = trial.outputs<double>(scene.image.colour ? 3 : 1, shape);
  clear(out);
  trial.call(Heap::untouched, [&](const Execution& how) {
    paint_out(scene.image, scene.target, out, scene.viewing, how);
  });
}

SCENARIO_OF(changed_mask) {
  const Scene scene(trial);
  const Image empty = trial.one_in(4) ? scene.image : trial.image(scene.image.shape);
  const auto out = trial.output<std::uint8_t>(empty.shape);
  bool found = false;
  trial.call(Heap::untouched, [&](const Execution& how) {
    found = changed_mask(scene.image, empty, out, scene.viewing.ignore, how);
  });
  trial.record(found);
}

SCENARIO_OF(gabrat) {
  const Scene scene(trial);
  GabRatOptions options{.sigma = trial.real(1, 5)};
  if (trial.one_in(2)) options.angles = 4;
  double disruption = 0;
  trial.call(Heap::untouched, [&](const Execution& how) {
    disruption = gabrat(scene.image, scene.target, options, scene.viewing, how);
  });
  trial.record(disruption);
}

SCENARIO_OF(distinctness) {
  const Scene scene(trial);
  const Shape shape = distinctness_shape(scene.image.shape, scene.target, scene.viewing);
  const Encoding encoding = trial.one_in(2) ? Encoding::srgb : Encoding::linear;
  std::optional<DistinctnessMaps> maps;
  if (trial.one_in(2)) {
    maps = DistinctnessMaps{trial.outputs<float>(3, shape), trial.output<float>(shape),
                            trial.output<Role>(shape)};
  }
  Parts parts{};
  trial.call(Heap::untouched, [&](const Execution& how) {
    parts = distinctness_parts(scene.image, scene.target, encoding, scene.viewing,
                               maps ? &*maps : nullptr, how);
  });
  trial.record_all(parts);
  trial.record(distinctness_score(parts, default_distinctness_model()));
}

SCENARIO_OF(viewing) {
  const Scene scene(trial);
  const auto out =
      trial.output<double>(viewed_shape(scene.image.shape, scene.target, scene.viewing));
  trial.call(Heap::untouched, [&](const Execution& how) {
    viewed_grey(scene.image, scene.target, scene.viewing, out, how);
  });
}

}  // namespace
}  // namespace striate::driver
