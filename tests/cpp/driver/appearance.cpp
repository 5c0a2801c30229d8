// CIELAB and granularity.
#include "striate/appearance.hpp"

#include "trial.hpp"

namespace striate::driver {
namespace {

SCENARIO_OF(lab) {
  const Image image = trial.image(trial.shape(), true);
  const Shape shape{trial.between(1, image.shape.rows), trial.between(1, image.shape.columns)};
  const Exposure exposure{.srgb = trial.one_in(2), .gains = {1.2F, 1, 0.8F}};
  const Stack<float> light = trial.outputs<float>(image.colour ? 3 : 1, shape);
  const View<float> lightness = trial.one_in(2) ? trial.output<float>(shape) : View<float>();
  trial.call(Heap::used, [&](const Execution& how) {
    resample_light(image, exposure, light, lightness, how);
    light_to_lab(light, how);
  });
}

SCENARIO_OF(granularity) {
  const Shape shape = trial.shape();
  const auto values = trial.input<float>(shape, trial.content(shape));
  std::vector<double> marks = trial.content(shape);
  for (double& mark : marks) mark = mark > 0.3 ? 1 : 0;
  marks[trial.between(0, shape.size() - 1)] = 1;
  const auto region = trial.input<std::uint8_t>(shape, marks);
  const Granularity options{.sigma = trial.real(0.8, 2), .blurred = trial.real(0, 0.1)};
  std::vector<double> energies(trial.between(1, 12));
  trial.call(Heap::used,
             [&](const Execution& how) { granularity(values, region, energies, options, how); });
  trial.record_all(energies);
}

}  // namespace
}  // namespace striate::driver
