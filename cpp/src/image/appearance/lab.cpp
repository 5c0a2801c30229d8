#include <algorithm>
#include <array>
#include <optional>

#include "image/appearance/kernels.hpp"
#include "image/colour.hpp"
#include "image/light.hpp"
#include "image/pixels.hpp"
#include "image/resample.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"
#include "striate/appearance.hpp"

namespace striate {
namespace {

// The usual photograph is 8-bit RGB. One pass over a row's pixels is twice as quick as three.
void read_srgb_bytes(const Image& image, Index y, View<float> rows) {
  static const std::array<float, 256> table = [] {
    std::array<float, 256> light{};
    for (int i = 0; i < 256; ++i) light[i] = static_cast<float>(srgb_to_linear(i / 255.0));
    return light;
  }();
  const std::byte* pixel = image.data + y * image.row_stride;
  float* const out[] = {rows.row(0), rows.row(1), rows.row(2)};
  for (Index x = 0, step = image.column_stride; x < rows.columns; ++x, pixel += step) {
    const std::array<std::byte, 3> stored{pixel[0], pixel[1], pixel[2]};
    for (int c = 0; c < 3; ++c) out[c][x] = table[std::to_integer<int>(stored[c])];
  }
}

}  // namespace

void resample_light(const Image& image, const Exposure& exposure, Stack<float> light,
                    View<float> lightness, const Execution& execution) {
  require_apart(image, light);
  require_apart(image, lightness);
  const int channels = image.colour ? 3 : 1;
  const bool with_lightness = lightness.data != nullptr;
  require(light.first.data != nullptr && light.planes == channels && light.shape().size() > 0,
          "the output needs ", channels, " plane(s) of at least one pixel");
  require(!with_lightness || lightness.shape() == light.shape(), "the outputs differ in shape");
  require_pixels(image);
  require_finite(image, execution);
  std::optional<LightReader> srgb;
  if (exposure.srgb) srgb.emplace(image, true, execution);

  const Index width = image.shape.columns;
  float shares[3] = {exposure.gains[0], 0, 0};
  for (int c = 0; image.colour && c < 3; ++c) {
    shares[c] = static_cast<float>(kLuminance[c]) * exposure.gains[c];
  }
  // The gains are applied afterwards, when there are fewer pixels.
  const bool bytes = image.colour && image.sample == Sample::uint8 && image.channel_stride == 1;
  const auto read = [&](Index y, View<float> rows) {
    if (srgb && bytes) return read_srgb_bytes(image, y, rows);
    for (int c = 0; c < channels; ++c) {
      if (srgb) {
        srgb->read(y, 0, width, c, rows.row(c));
      } else {
        read_row(channel_of(image, c), y, Survey{}, rows.row(c));
      }
    }
  };
  const auto source = [&](Index y, View<float> rows) {
    read(y, rows);
    if (!with_lightness) return;
    dispatch<AppearanceKernels>([&](auto kernels) {
      kernels.lightness(rows.row(0), rows.row(channels / 2), rows.row(channels - 1), shares, width,
                        rows.row(channels));
    });
  };
  const bool same_shape = light.shape() == image.shape && !with_lightness;
  if (!same_shape) {
    List<View<float>> planes;
    for (int c = 0; c < channels; ++c) planes.push_back(light[c]);
    if (with_lightness) planes.push_back(lightness);
    resample(image.shape, std::cref(source), planes, execution);
  }
  for_rows(light.shape(), execution, [&](Index y, int) {
    if (same_shape) read(y, {light.first.row(y), {channels, width}, light.stride});
    for (int c = 0; c < channels; ++c) {
      float* const row = light[c].row(y);
      const float gain = exposure.gains[c];
      std::transform(row, row + light.first.columns, row, [=](float one) { return gain * one; });
    }
  });
}

void light_to_lab(Stack<float> light, const Execution& execution) {
  require(light.first.data != nullptr && light.shape().size() > 0 &&
              (light.planes == 1 || light.planes == 3),
          "light has one plane or three, of at least one pixel");
  for_rows(light.shape(), execution, [&](Index y, int) {
    float* const first = light[0].row(y);
    const Index width = light.first.columns;
    dispatch<AppearanceKernels>([&](auto kernels) {
      if (light.planes == 3) return kernels.lab(first, light[1].row(y), light[2].row(y), width);
      const float shares[3] = {1, 0, 0};
      kernels.lightness(first, first, first, shares, width, first);
    });
  });
}

}  // namespace striate
