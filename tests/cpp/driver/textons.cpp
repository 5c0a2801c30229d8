// Scenarios for sampling profiles and patches, and for icons.
#include <cmath>
#include <numbers>
#include <optional>

#include "striate/icons.hpp"
#include "striate/jet.hpp"
#include "striate/patches.hpp"
#include "striate/profiles.hpp"
#include "striate/quad_tree.hpp"
#include "trial.hpp"

namespace striate::driver {
namespace {

// Stand-ins for derivatives: the first row sums to 1, and the others to 0.
std::vector<double> cosines(Shape shape) {
  std::vector<double> values;
  for (Index order = 0; order < shape.rows; ++order) {
    for (Index x = 0; x < shape.columns; ++x) {
      values.push_back(std::cos(std::numbers::pi * order * (x + 0.5) / shape.columns) /
                       shape.columns);
    }
  }
  return values;
}

SCENARIO_OF(profiles) {
  const Image image = trial.image(trial.shape(kProfileLength, 150), true);
  const QuadTreeOptions tree_options{trial.one_in(2),
                                     trial.integer(1, 9),
                                     trial.real(0.1, 3),
                                     trial.one_in(2) ? 0 : trial.real(0, 16),
                                     trial.one_in(2),
                                     trial.one_in(2),
                                     3};
  std::optional<QuadTree> tree;
  trial.call(Heap::used, [&](const Execution& how) { tree.emplace(image, tree_options, how); });
  for (const auto& level : tree->levels()) {
    trial.record_all(std::span(level.data, level.shape().size()));
  }

  const Shape filters{trial.between(2, 3), kProfileLength};
  const Shape projection{kProfileLength, trial.between(1, kProfileLength)};
  const ProfileBasis basis{trial.input<float>(filters, cosines(filters)),
                           trial.input<float>(projection, trial.content(projection)),
                           trial.between(1, 40)};
  const ProfileOptions options{0, static_cast<Half>(trial.between(0, 2)),
                               static_cast<Half>(trial.between(0, 2)), 5};
  const Index wanted = trial.between(1, trial.one_in(6) ? 5000 : 200);
  const auto columns = [&](Index count) { return trial.output<float>({wanted, count}); };
  const ProfileOutputs out{columns(projection.columns), columns(4), columns(2)};
  const bool sampled = !trial.one_in(3);
  const Shape given_shape{wanted, kProfileLength};
  const auto given = trial.input<float>(given_shape, trial.content(given_shape));
  ProfileCounts counts;
  trial.call(Heap::used, [&](const Execution& how) {
    counts = sampled ? sample_profiles(tree->levels(), basis, options, out, how)
                     : canonical_profiles(given, basis, options, out, how);
  });
  trial.record_all(counts.bin_starts);
  trial.record(counts.drawn, counts.clipped, counts.flat);
  for (const View<float>& view : {out.coordinates, out.places, out.jets}) {
    const Index kept = counts.bin_starts.back();  // later rows are unspecified
    if (kept < wanted)
      clear<float>({{view.row(kept), {wanted - kept, view.columns}, view.stride}, 1, 0});
  }
}

SCENARIO_OF(patches) {
  const Shape shape = trial.shape(12);
  const auto image = trial.input<float>(shape, trial.content(shape));
  const Shape samples{2, trial.shape().columns};
  const auto offsets = trial.input<float>(samples, trial.content(samples));
  const Index count = trial.between(1, 300);
  std::vector<double> frames;
  for (Index i = 0; i < count; ++i) {
    const double u = trial.real(-2, 2);
    const double v = trial.real(-2, 2);
    frames.insert(frames.end(), {trial.real(4.1, shape.columns - 6),
                                 trial.real(4.1, shape.rows - 6), u, v, -v, u});
  }
  const auto places = trial.input<double>({count, 6}, frames);
  const auto out = trial.output<float>({count, samples.columns});
  trial.call(Heap::untouched,
             [&](const Execution& how) { read_patches(image, offsets, places, out, how); });
}

SCENARIO_OF(icons) {
  const double sigma = trial.real(1, 1.3);
  const IconOptions options{trial.integer(0, kMaxJetOrder), static_cast<Norm>(trial.between(0, 3)),
                            trial.real(2, 6)};
  const Shape shape{trial.between(1, 19), jet_terms(options.order)};
  const auto jets = trial.input<float>(shape, trial.content(shape));
  const auto icons = trial.outputs<float>(shape.rows, {icon_side(sigma), icon_side(sigma)});
  trial.call(Heap::used,
             [&](const Execution& how) { patch_icons(jets, sigma, options.norm, icons, how); });
  const Image image = trial.image(trial.shape(1, 12));
  const auto out = trial.output<float>(image.shape);
  trial.call(Heap::used, [&](const Execution& how) { iconize(image, sigma, out, options, how); });
}

}  // namespace
}  // namespace striate::driver
