#include "filters/gabor/bumps.hpp"
#include "runtime/quick_math.hpp"

namespace striate {

template <Simd level>
void BumpKernels<level>::add_gains(const GaussianBump& bump, Shape period, float weight,
                                   FrequencyBlock block, View<float> sums) {
  // Offsets are taken in float64, since a narrow bump may lie far from the origin.
  const double step_y = (block.negative_y ? -1.0 : 1.0) / static_cast<double>(period.rows);
  const double step_x = (block.negative_x ? -1.0 : 1.0) / static_cast<double>(period.columns);
  const Floats x =
      Floats(static_cast<float>(static_cast<double>(block.x) * step_x - bump.centre[1])) +
      lane_numbers() * Floats(static_cast<float>(step_x));
  const auto wide = [](double value) { return Floats(static_cast<float>(value)); };
  const Floats along[2] = {wide(bump.along[0]), x * wide(bump.along[1])};
  const Floats across[2] = {wide(bump.across[0]), x * wide(bump.across[1])};
  const double centre = bump.centre[0];
  for (Index i = 0; i < sums.rows; ++i) {
    const Floats y = wide(static_cast<double>(block.y + i) * step_y - centre);
    const Floats depth = square(y * along[0] + along[1]) + square(y * across[0] + across[1]);
    if (xsimd::all(depth > Floats(30.F))) continue;
    float* sum = sums.data + i * sums.stride;
    store(sum, load(sum) + decay(depth) * Floats(weight));
  }
}

template struct BumpKernels<kLevel>;

}  // namespace striate
