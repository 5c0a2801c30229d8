#include "target/texture.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "image/reductions.hpp"
#include "image/row_kernels.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scratch.hpp"
#include "striate/log_gabor.hpp"

namespace striate::target {
namespace {

// 2.7 and 1.3 cycles per degree. The first also serves the oddness.
constexpr std::array<double, 2> kWavelengths = {6, 12};
constexpr int kOrientations = 4;
// Energy too faint to see, in opponent units. It keeps plain and grey scenes finite.
constexpr float kFaintEnergy = 0.02F;
// Patches of the surround are 1.5 degrees across.
constexpr Index kPatchRadius = 12;
// Even a perfectly regular surround does not reveal a difference in energy under about 10%.
constexpr double kLeastDeviation = 0.1;
// The surround's energy is taken this far from its borders within the picture, which are not
// clutter.
constexpr Index kClearance = 8;

Plane<float> clear_surround(const Picture& picture, const Marks& surround) {
  Marks marks = picture.outside();
  std::uint8_t* const near = &marks[0];
  const float* const target = &picture.target[0];
  const float* const ignored = &picture.ignored[0];
  const Index size = marks.size();
  for (Index i = 0; i < size; ++i) near[i] |= target[i] + ignored[i] > 0 ? 1 : 0;
  dilate(marks, kClearance);
  std::transform(near, near + size, &surround[0], near, std::less<>());
  return as_weights(bounding_region(marks.view()).shape.size() > 0 ? marks : surround);
}

double oddness(Stack<const float> energies, const WeightedMean& target, const Plane<float>& weights,
               const Execution& execution) {
  const WeightedMean surround(weights);
  const Plane<float> counts = patch_sums(&weights[0], weights, kPatchRadius);
  double sum = 0;
  for (Index o = 0; o < kOrientations; ++o) {
    checkpoint(execution);
    Plane<float> levels = patch_sums(energies[o].data, weights, kPatchRadius);
    const Index size = levels.size();
    for (Index i = 0; i < size; ++i) levels[i] /= std::max(counts[i], 1.0F);
    dispatch<RowKernels>([&](auto kernels) { kernels.logarithm(&levels[0], kFaintEnergy, size); });
    const auto mean = static_cast<float>(surround(&levels[0]));
    for (Index i = 0; i < size; ++i) levels[i] = (levels[i] - mean) * (levels[i] - mean);
    const double offset = std::log(target(energies[o].data) + kFaintEnergy) - mean;
    sum += offset * offset / (surround(&levels[0]) + kLeastDeviation * kLeastDeviation);
  }
  return sum / kOrientations;
}

}  // namespace

Texture texture(const Picture& opponent, const Marks& target, const Marks& surround,
                const Execution& execution) {
  const Shape shape = target.shape();
  const Plane<float> inside = as_weights(target);
  const Plane<float> around = clear_surround(opponent, surround);
  const WeightedMean over_target(inside);
  const WeightedMean over_surround(around);
  static const LogGaborBank bank{.wavelengths = {kWavelengths.begin(), kWavelengths.end()},
                                 .orientations = kOrientations};
  thread_local std::optional<BankPlan> kept;  // a table of scenes has one shape
  if (!kept || kept->shape() != shape) kept.emplace(bank, shape, execution);
  const BankPlan plan = *kept;
  const Buffer<float> memory(bank.filters() * shape.size());
  const Stack<float> energies(memory.data(), bank.filters(), shape);

  Texture result;
  for (int channel = 0; channel < 3; ++channel) {
    energy(plan, opponent.channels[channel].view(), energies, execution);
    if (channel == 0) {
      result.oddness = oddness(energies, over_target, around, execution);
    }
    for (int scale = 0; scale < bank.scales(); ++scale) {
      double quietest = std::numeric_limits<double>::infinity();
      for (int o = 0; o < kOrientations; ++o) {
        quietest = std::min(quietest, over_surround(energies[scale * kOrientations + o].data));
      }
      result.clutter += std::log1p(quietest / kFaintEnergy) / (3 * bank.scales());
    }
  }
  return result;
}

}  // namespace striate::target
