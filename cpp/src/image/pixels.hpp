// From any Image to rows of well-scaled float32: the one place that knows the sample types.
#pragma once

#include <cstring>
#include <limits>
#include <utility>

#include "runtime/dispatch.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

// Returns use(T{}), where T is the type of the image's samples.
template <class Use>
decltype(auto) with_sample_type(const Image& image, const Use& use) {
  if (image.sample == Sample::uint8) return use(std::uint8_t{});
  if (image.sample == Sample::uint16) return use(std::uint16_t{});
  if (image.sample == Sample::float32) return use(float{});
  return use(double{});
}

// The stored value that stands for 1.
template <class T>
inline constexpr double kFullScale = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1.0;

// One sample as stored, at any alignment.
template <class T>
T sample_at(const Image& image, Index y, Index x, int channel = 0) {
  T value;
  std::memcpy(
      &value,
      image.data + y * image.row_stride + x * image.column_stride + channel * image.channel_stride,
      sizeof value);
  return value;
}

// Grey values [first, first + count) of row y, with integers scaled to [0, 1].
void read_grey(const Image& image, Index y, Index first, Index count, double* out);

// Checks that a mask has data, and the image's size.
void require_mask(View<const std::uint8_t> mask, Shape image);

// An image's grey values are mean + scale * (what read_row gives).
struct Survey {
  double mean = 0;
  double scale = 1;  // a power of two that brings the deviations into [-2, 2]
  double low = 0;
  double high = 0;

  [[nodiscard]] bool constant() const { return low == high; }
};

// Checks the image's size and values. It refuses an undeclared no-data code such as -9999, and a
// NaN or infinity, whose place it gives.
Survey survey(const Image& image, const Execution& execution);

// The lower and upper quartile of 36 grey values, on a grid that flips and transposition keep.
// Unlike the mean and the range, they ignore a few wild pixels. The image must be finite.
std::pair<double, double> rough_quartiles(const Image& image);

// As `survey`, but a mean that a few wild pixels have dragged away gives way to a typical value.
// In local work, those pixels should cost no precision elsewhere.
Survey robust_survey(const Image& image, const Execution& execution);

inline bool holds_integers(const Image& image) {
  return image.sample == Sample::uint8 || image.sample == Sample::uint16;
}

// The checks of `survey` alone, which cost nothing for integers.
void require_finite(const Image& image, const Execution& execution);

// Refuses an image whose linear responses, in its own units, float32 cannot hold.
void require_float_range(const Survey& levels);

// Row y as grey, less the mean and over the scale. The mean goes before any rounding to float32,
// so a large offset costs no precision, and a constant image reads as exact zeros.
void read_row(const Image& image, Index y, const Survey& levels, float* out);

// One channel of a colour image (0 is red), as a grey image.
inline Image channel_of(Image image, int channel) {
  image.data += channel * image.channel_stride;
  image.colour = false;
  return image;
}

// As read_row, with every channel in turn for each pixel.
void read_channels(const Image& image, Index y, const Survey& levels, float* out);

template <Simd>
struct PixelKernels {
  // Pixels [first, first + count) of row y, as grey.
  static void grey(const Image& image, Index y, Index first, Index count, double* out);
  // Adds to `levels`; its mean gains the sum of the values times `share`, NaN if any is not finite.
  template <class T>
  static void tally(const T* values, Index count, double share, Survey& levels);
  // Starts fetching row y into the cache, if its pixels lie side by side.
  static void expect(const Image& image, Index y);
  static bool finite(const std::byte* floats, Index count);
  template <class T>
  static void normalise(const T* values, Index count, const Survey& levels, float* out);
};

}  // namespace striate
