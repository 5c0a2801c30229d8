#include "target/distinctness/looks.hpp"

#include <algorithm>
#include <cmath>

#include "image/blur.hpp"
#include "image/row_kernels.hpp"
#include "runtime/parallel.hpp"

namespace striate::target {
namespace {

// The shares of red and blue in each cone-like channel of Ottosson's Oklab; green has the rest.
constexpr float kCones[3][2] = {{0.4122F, 0.0514F}, {0.2119F, 0.1074F}, {0.0883F, 0.6300F}};
// Cones respond to log(light + this share of the mean), so deep shadows have little colour.
constexpr float kDarkLight = 0.15F;
// The differences of log excitation that make one unit of each opponent channel. One unit of any is
// about equally easy to find against a plain surround.
constexpr float kUnits[3] = {0.22F, 0.08F, 0.18F};
// A surface that is this many times brighter than the scene's highlights looks as if it glowed, as
// fluorescent paint does. The logarithm would hide that, so beyond it light-dark rises more
// steeply.
constexpr float kGlowRatio = 1.8F;
constexpr float kGlowGain = 8;
// The blurs under the two scales of edges: in pixels, and in target radii.
constexpr double kFineBlur = 0.7;
constexpr double kCoarseBlur = 0.15;

void to_opponent(float* first, float* second, float* third, Index count, float white) {
  const float glow = std::log(kGlowRatio * white + kDarkLight);
  for (Index x = 0; x < count; ++x) {
    // Written about green, so that grey has exactly no colour.
    const float green = second[x];
    const float red = first[x] - green;
    const float blue = third[x] - green;
    first[x] = green + kCones[0][0] * red + kCones[0][1] * blue;
    second[x] = green + kCones[1][0] * red + kCones[1][1] * blue;
    third[x] = green + kCones[2][0] * red + kCones[2][1] * blue;
  }
  for (float* cone : {first, second, third}) {
    dispatch<RowKernels>([&](auto kernels) { kernels.logarithm(cone, kDarkLight, count); });
  }
  for (Index x = 0; x < count; ++x) {
    const float yellow = (first[x] + second[x]) / 2;
    second[x] = (first[x] - second[x]) * (1 / kUnits[1]);
    third[x] = (yellow - third[x]) * (1 / kUnits[2]);
    first[x] = (yellow + kGlowGain * std::max(yellow - glow, 0.F)) * (1 / kUnits[0]);
  }
}

// The central differences along one row of a plane, which is mirrored at its border.
struct RowGradient {
  explicit RowGradient(Index columns) : across(columns), down(columns), size(columns) {}

  void take(const Plane<float>& values, Index y) {
    const auto [rows, columns] = values.shape();
    const float* const above = &values(mirrored(y - 1, rows), 0);
    const float* const row = &values(y, 0);
    const float* const below = &values(mirrored(y + 1, rows), 0);
    for (Index x = 0; x < columns; ++x) down[x] = (below[x] - above[x]) / 2;
    for (Index x = 1; x + 1 < columns; ++x) across[x] = (row[x + 1] - row[x - 1]) / 2;
    for (const Index x : {Index{0}, columns - 1}) {
      across[x] = (row[mirrored(x + 1, columns)] - row[mirrored(x - 1, columns)]) / 2;
    }
    for (Index x = 0; x < columns; ++x) {
      size[x] = std::sqrt(across[x] * across[x] + down[x] * down[x]);
    }
  }

  List<float> across;
  List<float> down;
  List<float> size;
};

}  // namespace

Plane<Look> looks_of(List<Plane<float>> light, float white, double radius,
                     const Execution& execution) {
  const Shape shape = light[0].shape();
  for_rows(shape, execution, [&](Index y, int) {
    to_opponent(&light[0](y, 0), &light[1](y, 0), &light[2](y, 0), shape.columns, white);
  });
  const List<Plane<float>>& colours = light;
  List<Plane<float>> fine;
  List<Plane<float>> smooth;
  for (const Plane<float>& channel : colours) {
    blur(channel.view(), kFineBlur, fine.emplace_back(shape).view(), execution);
    blur(channel.view(), kCoarseBlur * radius, smooth.emplace_back(shape).view(), execution);
  }

  Plane<Look> looks(shape, Look::Zero());
  for_runs(shape.rows, 64, execution, [&](Index top, Index end, int) {
    List<RowGradient> edges(4, RowGradient(shape.columns));
    const auto coarse_gain = static_cast<float>(radius / kUsualRadius);
    for (Index y = top; y < end; ++y) {
      for (int c = 0; c < 3; ++c) edges[c].take(fine[c], y);
      edges[3].take(smooth[0], y);
      for (Index x = 0; x < shape.columns; ++x) {
        Look& look = looks(y, x);
        for (int c = 0; c < 3; ++c) {
          look[kColour + c] = colours[c](y, x);
          look[kFineEdges + c] = edges[c].size[x];
          look[kSmoothColour + c] = smooth[c](y, x);
        }
        const float across = edges[0].across[x];
        const float down = edges[0].down[x];
        const float inverse = 1 / (edges[0].size[x] + 1e-9F);
        look[kGrain] = (across * across - down * down) * inverse;
        look[kGrain + 1] = 2 * across * down * inverse;
        look[kCoarseEdge] = coarse_gain * edges[3].size[x];
      }
    }
  });
  return looks;
}

}  // namespace striate::target
