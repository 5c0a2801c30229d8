// Scenarios for sampling profiles and patches, and for icons.
#include <cmath>
#include <numbers>
#include <optional>

#include "striate/icons.hpp"
#include "striate/jet.hpp"
#include "striate/leaves.hpp"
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

// Rows from `kept` on are unspecified.
void clear_after(Index kept, View<float> view) {
  if (kept < view.rows)
    clear<float>({{view.row(kept), {view.rows - kept, view.columns}, view.stride}, 1, 0});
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
    clear_after(counts.bin_starts.back(), view);
  }
}

SCENARIO_OF(patches) {
  const Shape shape = trial.shape(5);
  const View<const float> levels[] = {trial.input<float>(shape, trial.content(shape))};
  const Index samples = trial.between(6, kMaxPatchSamples);
  const auto any = [&](Shape size) { return trial.input<float>(size, trial.content(size)); };
  const PatchBasis basis{any({2, samples}), trial.input<float>({6, samples}, cosines({6, samples})),
                         any({samples, trial.between(1, samples)}), trial.integer(1, 2)};
  const Index count = trial.between(1, trial.one_in(6) ? 1200 : 100);
  const auto jets = trial.output<float>({count, kPatchJetTerms});
  PatchCounts counts;
  trial.call(Heap::used, [&](const Execution& how) {
    counts = sample_patch_jets(levels, basis, 1, jets, how);
  });
  clear_after(counts.usable, jets);

  const std::array grid{trial.between(1, 3), trial.between(1, 3), trial.between(1, 3)};
  PatchCells cells;
  std::vector<std::int32_t> homes(count);
  std::vector<std::uint8_t> features(count);
  trial.call(Heap::used, [&](const Execution& how) {
    if (count >= 27) cells = fit_patch_cells(jets, grid, how);
    classify_patch_jets(jets, cells, homes, features, how);
  });
  trial.record_all(homes);
  trial.record_all(features);

  const PatchOutputs out{trial.output<float>({count, basis.projection.columns}),
                         trial.output<float>({count, 6})};
  trial.call(Heap::used, [&](const Execution& how) {
    counts = sample_patches(levels, basis, cells, 2, out, how);
  });
  trial.record_all(counts.cell_starts);
  clear_after(counts.usable, out.coordinates);
  clear_after(counts.usable, out.frames);
}

SCENARIO_OF(shape_classes) {
  const Image image = trial.image(trial.shape(), true);
  std::vector<std::uint8_t> table(kShapeTable[0] * kShapeTable[1] * kShapeTable[2]);
  for (Index i = 0; i < std::ssize(table); ++i) table[i] = static_cast<std::uint8_t>(1 + i % 7);
  const double sigma = trial.real(0.5, 5);
  const double flatness = trial.one_in(2) ? 0 : 0.05;
  const auto labels = trial.outputs<std::uint8_t>(1, image.shape);
  trial.call(Heap::untouched, [&](const Execution& how) {
    shape_classes({&image, 1}, sigma, table, flatness, labels, how);
  });
  const auto light = trial.output<float>(image.shape);
  trial.call(Heap::used, [&](const Execution& how) { srgb_luminance(image, light, how); });
}

SCENARIO_OF(leaves) {
  std::vector<Leaf> leaves(trial.between(0, 40));
  for (Leaf& leaf : leaves) {
    leaf = {trial.real(-30, 130), trial.real(-30, 130), trial.real(0, 60), trial.real(0, 1)};
  }
  const Camera camera{trial.real(0.3, 5), trial.one_in(2) ? 0 : 0.1, 4};
  const auto out = trial.output<float>(trial.shape());
  trial.call(Heap::used, [&](const Execution& how) { paint_leaves(leaves, camera, out, how); });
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
