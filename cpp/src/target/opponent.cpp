#include "target/opponent.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "image/colour.hpp"
#include "image/fill.hpp"
#include "image/light.hpp"
#include "image/reductions.hpp"
#include "image/row_kernels.hpp"
#include "runtime/parallel.hpp"

namespace striate::target {
namespace {

// The shares of red and blue in each cone-like channel of Ottosson's Oklab; green has the rest.
constexpr float kCones[3][2] = {{0.4122F, 0.0514F}, {0.2119F, 0.1074F}, {0.0883F, 0.6300F}};
// Cones respond to log(light + this share of the mean), so deep shadows have little colour.
constexpr float kDarkLight = 0.15F;
// The differences of log excitation that make one unit of each opponent channel.
constexpr float kUnits[3] = {0.22F, 0.08F, 0.18F};
// Keeps a target's light finite on a black surround, as a share of the target's own.
constexpr double kLeastAdaptation = 1e-3;
// The filters on a target's outline need this many pixels around it, whatever the surround is.
constexpr Index kBeside = 12;

// Continues the picture smoothly over what is ignored, and over what lies outside the surround and
// is not beside the target. Any constant there would make an edge.
void fill_unseen(Picture& light, const Execution& execution) {
  Marks beside = marks_above(light.target, 0);
  dilate(beside, kBeside);
  const Marks outside = light.outside();
  Marks unseen = marks_above(light.ignored, 0.999F);
  for (Index i = 0; i < unseen.size(); ++i) {
    if (outside[i] != 0 && beside[i] == 0) unseen[i] = 1;
  }
  const Region gaps = bounding_region(unseen.view());
  if (gaps.shape.size() == 0) return;
  const Region part = grown(gaps, kBeside, unseen.shape());
  Marks seen(part.shape);
  for (Index y = 0; y < part.shape.rows; ++y) {
    const std::uint8_t* row = &unseen(part.top + y, part.left);
    std::transform(row, row + part.shape.columns, &seen(y, 0), std::logical_not());
  }
  for (Plane<float>& channel : light.channels) {
    fill_gaps({cropped(channel.view(), part), 1, 0}, seen.view(), execution);
  }
}

}  // namespace

Picture adapted_light(const Image& scene, Encoding encoding, const Layout& layout,
                      const Region& region, Shape shape, const Execution& execution) {
  const LightReader reader(scene, encoding == Encoding::srgb, execution);
  const auto read = [&](Index y, int channel, float* out) {
    reader.read(region.top + y, region.left, region.shape.columns, channel, out);
  };
  Picture light =
      make_picture(layout, region, shape, scene.colour ? 3 : 1, std::cref(read), execution);
  if (layout.has_unseen()) fill_unseen(light, execution);
  while (light.channels.size() < 3) light.channels.push_back(light.channels[0]);

  const WeightedMean over_surround(light.surround);
  const WeightedMean over_target(light.target);
  double luminance = 0;
  double target_luminance = 0;
  for (int c = 0; c < 3; ++c) {
    luminance += kLuminance[c] * over_surround(&light.channels[c][0]);
    target_luminance += kLuminance[c] * over_target(&light.channels[c][0]);
  }
  const auto scale =
      static_cast<float>(1 / std::max({luminance, kLeastAdaptation * target_luminance, 1e-30}));
  for (Plane<float>& channel : light.channels) {
    for (Index i = 0; i < channel.size(); ++i) channel[i] *= scale;
  }
  return light;
}

void to_opponent(Picture& light, const Execution& execution) {
  const Index columns = light.target.shape().columns;
  parallel_for(light.target.shape().rows, execution, [&](Index y, int) {
    float* const first = &light.channels[0](y, 0);
    float* const second = &light.channels[1](y, 0);
    float* const third = &light.channels[2](y, 0);
    for (Index x = 0; x < columns; ++x) {
      // Written about green, so that grey has exactly no colour.
      const float green = second[x];
      const float red = first[x] - green;
      const float blue = third[x] - green;
      first[x] = green + kCones[0][0] * red + kCones[0][1] * blue;
      second[x] = green + kCones[1][0] * red + kCones[1][1] * blue;
      third[x] = green + kCones[2][0] * red + kCones[2][1] * blue;
    }
    for (float* cone : {first, second, third}) {
      dispatch<RowKernels>([&](auto kernels) { kernels.logarithm(cone, kDarkLight, columns); });
    }
    for (Index x = 0; x < columns; ++x) {
      const float yellow = (first[x] + second[x]) / 2;
      second[x] = (first[x] - second[x]) * (1 / kUnits[1]);
      third[x] = (yellow - third[x]) * (1 / kUnits[2]);
      first[x] = yellow * (1 / kUnits[0]);
    }
  });
}

}  // namespace striate::target
