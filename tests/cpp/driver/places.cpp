// Distinctness at many places.
#include <array>

#include "striate/target.hpp"
#include "trial.hpp"

namespace striate::driver {
namespace {

SCENARIO_OF(distinctness_map) {
  const Image scene = trial.image(trial.shape(2, 40), true);
  const auto shorter = static_cast<double>(std::min(scene.shape.rows, scene.shape.columns));
  const auto longer = static_cast<double>(std::max(scene.shape.rows, scene.shape.columns));
  const std::array sizes{std::min(shorter, longer * trial.real(0.2, 0.5)), shorter};
  const View<float> out = trial.output<float>(scene.shape);
  double clutter = 0;
  trial.call(Heap::used, [&](const Execution& how) {
    clutter =
        distinctness_map(scene, out, sizes, Encoding::srgb, {}, default_distinctness_model(), how);
  });
  trial.record(clutter);
  trial.record_all(default_map_sizes(scene.shape));
}

SCENARIO_OF(placement_map) {
  const Image background = trial.image(trial.shape(20, 50), true);
  const Shape shape{trial.between(1, 12), trial.between(1, 12)};
  const Cutout cutout{trial.image(shape, true), trial.input<float>(shape, trial.content(shape))};
  const View<float> out = trial.output<float>({trial.between(1, 2), trial.between(1, 3)});
  const int turns = trial.integer(1, 2);
  trial.call(Heap::used, [&](const Execution& how) {
    placement_map(background, cutout, out, turns, Encoding::srgb, {}, default_distinctness_model(),
                  how);
  });
  const Region room = placement_region(background.shape, cutout);
  trial.record(room.top, room.left, room.shape.rows, room.shape.columns);
}

}  // namespace
}  // namespace striate::driver
