#include "target/opponent.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/colour.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "target/kernels.hpp"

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

// Processed sRGB may overshoot 1, but values beyond this are in some other unit.
constexpr int kMostEncoded = 2;
// Holds every 8-bit value exactly; between entries, the error is under 3e-8.
constexpr int kTableSteps = 255 * 16;

const std::vector<float>& srgb_table() {
  static const std::vector<float> table = [] {
    std::vector<float> light(kMostEncoded * kTableSteps + 2);
    for (Index i = 0; i < std::ssize(light); ++i) {
      light[i] = static_cast<float>(srgb_to_linear(static_cast<double>(i) / kTableSteps));
    }
    return light;
  }();
  return table;
}

void read_light(const Image& channel, Index y, Encoding encoding, double gain, float* out) {
  const Index count = channel.shape.columns;
  const float* table = srgb_table().data();
  if (encoding == Encoding::srgb && channel.sample == Sample::uint8) {
    const std::byte* row = channel.data + y * channel.row_stride;
    for (Index x = 0, step = channel.column_stride; x < count; ++x) {
      out[x] = table[std::to_integer<int>(row[x * step]) * (kTableSteps / 255)];
    }
    return;
  }
  read_row(channel, y, {.scale = 1 / gain}, out);
  const float most = encoding == Encoding::srgb ? kMostEncoded : 1e6F;
  for (Index x = 0; x < count; ++x) out[x] = std::min(std::max(out[x], 0.0F), most);
  if (encoding == Encoding::linear) return;
  for (Index x = 0; x < count; ++x) {
    const float place = out[x] * kTableSteps;
    const int entry = static_cast<int>(place);
    out[x] = table[entry] + (place - entry) * (table[entry + 1] - table[entry]);
  }
}

// The share of each pixel that is ignored, or is outside the surround and not beside the target.
Plane<float> unseen(const Picture& light) {
  Marks beside = mostly(light.target, 0);
  dilate(beside, kBeside);
  const Marks outside = light.outside();
  Plane<float> shares = light.ignored;
  for (Index i = 0, size = shares.size(); i < size; ++i) {
    shares[i] = outside[i] > beside[i] ? 1 : shares[i];
  }
  return shares;
}

}  // namespace

Picture adapted_light(const Image& scene, Encoding encoding, const Layout& layout,
                      const Region& region, Shape shape, const Execution& execution) {
  require_pixels(scene);
  // Integers that stand for sRGB can fail none of these checks, and need no gain.
  const bool safe = holds_integers(scene) && encoding == Encoding::srgb;
  const Survey levels = safe ? Survey{} : survey(scene, execution);
  require(encoding == Encoding::linear || levels.high <= kMostEncoded,
          "sRGB values run from 0 to 1, but the scene's reach ", levels.high,
          "; divide by the value of white, or say that the encoding is linear");
  require(levels.low >= -levels.high / 2, "the scene's values run from ", levels.low, " to ",
          levels.high, ", but light cannot be negative");
  const double gain = encoding == Encoding::linear && levels.high > 1e-300 ? 1 / levels.high : 1;

  const Image part = cropped(scene, region);
  const auto read = [&](Index y, int channel, float* out) {
    read_light(channel_of(part, channel), y, encoding, gain, out);
  };
  Picture light = resample(layout, region, shape, scene.colour ? 3 : 1, std::cref(read), execution);
  while (light.channels.size() < 3) light.channels.push_back(light.channels[0]);

  const Average over_surround(light.surround);
  const Average over_target(light.target);
  double means[3];
  double luminance = 0;
  double target_luminance = 0;
  for (int c = 0; c < 3; ++c) {
    means[c] = over_surround(&light.channels[c][0]);
    luminance += kLuminance[c] * means[c];
    target_luminance += kLuminance[c] * over_target(&light.channels[c][0]);
  }
  const auto scale =
      static_cast<float>(1 / std::max({luminance, kLeastAdaptation * target_luminance, 1e-30}));
  const Plane<float> hidden = unseen(light);
  for (int c = 0; c < 3; ++c) {
    Plane<float>& values = light.channels[c];
    const auto mean = static_cast<float>(means[c]);
    for (Index i = 0; i < values.size(); ++i) {
      values[i] = scale * (values[i] + hidden[i] * (mean - values[i]));
    }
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
      dispatch<Kernels>([&](auto kernels) { kernels.logarithm(cone, kDarkLight, columns); });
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
