#include "image/light.hpp"

#include <algorithm>
#include <vector>

#include "image/colour.hpp"
#include "image/pixels.hpp"
#include "image/rectangles.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Processed sRGB may overshoot 1, but values beyond this are in some other unit.
constexpr int kMostEncoded = 2;
// The table holds every 8-bit value exactly. Between its entries, the error is under 3e-8.
constexpr int kTableSteps = 255 * 16;

const float* srgb_table() {
  static const std::vector<float> table = [] {
    std::vector<float> light(kMostEncoded * kTableSteps + 2);
    for (Index i = 0; i < std::ssize(light); ++i) {
      light[i] = static_cast<float>(srgb_to_linear(static_cast<double>(i) / kTableSteps));
    }
    return light;
  }();
  return table.data();
}

}  // namespace

LightReader::LightReader(const Image& image, bool srgb, const Execution& execution)
    : image_(image), srgb_(srgb) {
  require_pixels(image);
  if (srgb && holds_integers(image)) return;  // these can fail neither check
  const Survey levels = survey(image, execution);
  require(!srgb || levels.high <= kMostEncoded,
          "sRGB values run from 0 to 1, but the scene's reach ", levels.high,
          "; divide by the value of white, or say that the encoding is linear");
  require(levels.low >= -levels.high / 2, "the scene's values run from ", levels.low, " to ",
          levels.high, ", but light cannot be negative");
  if (!srgb && levels.high > 1e-300) white_ = levels.high;
}

void LightReader::read(Index y, Index left, Index count, int channel, float* out) const {
  const Image row = cropped(channel_of(image_, channel), {y, left, {1, count}});
  const float* table = srgb_table();
  if (srgb_ && row.sample == Sample::uint8) {
    for (Index x = 0; x < count; ++x) {
      out[x] = table[std::to_integer<int>(row.data[x * row.column_stride]) * (kTableSteps / 255)];
    }
    return;
  }
  read_row(row, 0, {.scale = white_}, out);
  const float most = srgb_ ? kMostEncoded : 1e6F;
  for (Index x = 0; x < count; ++x) out[x] = std::min(std::max(out[x], 0.0F), most);
  if (!srgb_) return;
  for (Index x = 0; x < count; ++x) {
    const float place = out[x] * kTableSteps;
    const int entry = static_cast<int>(place);
    out[x] = table[entry] + (place - entry) * (table[entry + 1] - table[entry]);
  }
}

}  // namespace striate
