#include "target/texture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "striate/log_gabor.hpp"
#include "target/kernels.hpp"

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

struct TextureWorkspace {
  std::optional<BankPlan> plan;
  Buffer<float> energies;
};

Grid<float> as_weights(const Grid<std::uint8_t>& marks) {
  Grid<float> weights(marks.shape());
  for (Index i = 0; i < marks.size(); ++i) weights[i] = marks[i];
  return weights;
}

Grid<float> clear_surround(const Picture& picture, const Grid<std::uint8_t>& surround) {
  Grid<std::uint8_t> marks(surround.shape());
  for (Index i = 0; i < marks.size(); ++i) {
    marks[i] = picture.target[i] + picture.ignored[i] > 0 || picture.outside(i);
  }
  dilate(marks, kClearance);
  for (Index i = 0; i < marks.size(); ++i) marks[i] = marks[i] == 0 ? surround[i] : 0;
  return as_weights(bounding_region(marks.view()).shape.size() > 0 ? marks : surround);
}

double inner(const float* a, const float* b, Index count) {
  constexpr Index kRun = 1024;  // short enough for a float32 sum
  double sum = 0;
  Index i = 0;
  for (; i + kRun <= count; i += kRun) {
    sum += dispatch<Kernels>([&](auto kernels) { return kernels.dot(a + i, b + i, kRun); });
  }
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// Means over a set of pixels.
struct Average {
  explicit Average(Grid<float> marks)
      : weights(std::move(marks)), count(inner(&weights[0], &weights[0], weights.size())) {}
  double operator()(const float* values) const {
    return inner(values, &weights[0], weights.size()) / count;
  }

  Grid<float> weights;
  double count;
};

// The sum of values * weights over the patch about each pixel.
Grid<float> patch_sums(const float* values, const Grid<float>& weights) {
  const auto [rows, columns] = weights.shape();
  constexpr Index kSide = 2 * kPatchRadius + 1;
  Grid<float> sums(weights.shape());
  List<double> strip(columns);
  List<double> running(columns + kSide);
  const auto add_row = [&, rows = rows, columns = columns](Index y, double sign) {
    if (y < 0 || y >= rows) return;
    for (Index x = 0; x < columns; ++x) strip[x] += sign * values[y * columns + x] * weights(y, x);
  };
  for (Index y = 0; y < kPatchRadius; ++y) add_row(y, 1);
  for (Index y = 0; y < rows; ++y) {
    add_row(y + kPatchRadius, 1);
    add_row(y - kPatchRadius - 1, -1);
    double total = 0;
    for (Index x = 0; x < columns; ++x) running[x + kPatchRadius + 1] = total += strip[x];
    std::fill(running.end() - kPatchRadius, running.end(), total);
    for (Index x = 0; x < columns; ++x) {
      sums(y, x) = static_cast<float>(running[x + kSide] - running[x]);
    }
  }
  return sums;
}

double oddness(Stack<const float> energies, const Average& target, const Average& surround,
               const Execution& execution) {
  const Grid<float> counts = patch_sums(&surround.weights[0], surround.weights);
  double sum = 0;
  for (Index o = 0; o < kOrientations; ++o) {
    checkpoint(execution);
    Grid<float> levels = patch_sums(energies[o].data, surround.weights);
    const Index size = levels.size();
    for (Index i = 0; i < size; ++i) levels[i] /= std::max(counts[i], 1.0F);
    dispatch<Kernels>([&](auto kernels) { kernels.logarithm(&levels[0], kFaintEnergy, size); });
    const auto mean = static_cast<float>(surround(&levels[0]));
    for (Index i = 0; i < size; ++i) levels[i] = (levels[i] - mean) * (levels[i] - mean);
    const double offset = std::log(target(energies[o].data) + kFaintEnergy) - mean;
    sum += offset * offset / (surround(&levels[0]) + kLeastDeviation * kLeastDeviation);
  }
  return sum / kOrientations;
}

}  // namespace

Texture texture(const Picture& opponent, const Grid<std::uint8_t>& target,
                const Grid<std::uint8_t>& surround, const Execution& execution) {
  const Shape shape = target.shape();
  const Average over_target(as_weights(target));
  const Average over_surround(clear_surround(opponent, surround));
  static const LogGaborBank bank{.wavelengths = {kWavelengths.begin(), kWavelengths.end()},
                                 .orientations = kOrientations};
  const Lease<TextureWorkspace> workspace;
  std::optional<BankPlan>& plan = workspace->plan;
  if (!plan || plan->shape() != shape) plan.emplace(bank, shape, execution);
  const Stack<float> energies(workspace->energies.reserve(bank.filters() * shape.size()),
                              bank.filters(), shape);

  Texture result;
  for (int channel = 0; channel < 3; ++channel) {
    energy(*plan, opponent.channels[channel].view(), energies, execution);
    if (channel == 0) {
      result.oddness = oddness(energies, over_target, over_surround, execution);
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
