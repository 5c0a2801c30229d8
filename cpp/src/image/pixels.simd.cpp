#include "image/pixels.hpp"
#include "image/colour.hpp"
#include "runtime/lanes.hpp"

namespace striate {
namespace {

template <class T>
STRIATE_INLINE T value_at(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
STRIATE_INLINE void convert(const std::byte* pixels, Index step, Index channel_step, bool colour,
                            Index count, double* __restrict out) {
  constexpr double kUnit = 1 / kFullScale<T>;
  if (!colour) {
    for (Index i = 0; i < count; ++i) out[i] = kUnit * value_at<T>(pixels + i * step);
    return;
  }
  // Written about green, so that equal channels give exactly their grey.
  using Wide = std::conditional_t<std::is_integral_v<T>, int, double>;
  for (Index i = 0; i < count; ++i) {
    const Wide red = value_at<T>(pixels + i * step);
    const Wide green = value_at<T>(pixels + i * step + channel_step);
    const Wide blue = value_at<T>(pixels + i * step + 2 * channel_step);
    out[i] = kUnit * (green + (kLuminance[0] * (red - green) + kLuminance[2] * (blue - green)));
  }
}

// The usual layouts get constant strides, which the compiler vectorises.
template <class T>
void convert(const Image& image, const std::byte* pixels, Index count, double* out) {
  constexpr Index kSize = sizeof(T);
  const bool interleaved = image.colour && image.column_stride == 3 * kSize;
  if (!image.colour && image.column_stride == kSize) {
    convert<T>(pixels, kSize, 0, false, count, out);
  } else if (interleaved && image.channel_stride == kSize) {
    convert<T>(pixels, 3 * kSize, kSize, true, count, out);
  } else if (interleaved && image.channel_stride == -kSize) {
    convert<T>(pixels, 3 * kSize, -kSize, true, count, out);
  } else {
    convert<T>(pixels, image.column_stride, image.channel_stride, image.colour, count, out);
  }
}

}  // namespace

template <Simd level>
void PixelKernels<level>::grey(const Image& image, Index y, Index first, Index count, double* out) {
  const std::byte* pixels = image.data + y * image.row_stride + first * image.column_stride;
  with_sample_type(image, [&](auto type) { convert<decltype(type)>(image, pixels, count, out); });
}

template <Simd level>
template <class T>
void PixelKernels<level>::tally(const T* values, Index count, double share, Survey& levels) {
  constexpr Index kWidth = Doubles::size;
  constexpr Index kChains = 2;  // which hide each other's latency
  Doubles sum[kChains] = {Doubles(0.0), Doubles(0.0)};
  Doubles low[kChains] = {Doubles(levels.low), Doubles(levels.low)};
  Doubles high[kChains] = {Doubles(levels.high), Doubles(levels.high)};
  Index i = 0;
  for (; i + kChains * kWidth <= count; i += kChains * kWidth) {
    STRIATE_UNROLL
    for (Index k = 0; k < kChains; ++k) {
      const Doubles value = widened(values + i + k * kWidth);
      sum[k] += value * Doubles(share);
      low[k] = xsimd::min(low[k], value);
      high[k] = xsimd::max(high[k], value);
    }
  }
  Survey total = levels;
  const auto add = [&](double part, double least, double most) {
    total.mean += part;
    total.low = least < total.low ? least : total.low;
    total.high = most > total.high ? most : total.high;
  };
  double lanes[3][kWidth];
  (sum[0] + sum[1]).store_unaligned(lanes[0]);
  xsimd::min(low[0], low[1]).store_unaligned(lanes[1]);
  xsimd::max(high[0], high[1]).store_unaligned(lanes[2]);
  for (Index lane = 0; lane < kWidth; ++lane) add(lanes[0][lane], lanes[1][lane], lanes[2][lane]);
  for (; i < count; ++i) add(values[i] * share, values[i], values[i]);
  levels = total;
}

template <Simd level>
template <class T>
void PixelKernels<level>::normalise(const T* values, Index count, const Survey& levels,
                                    float* out) {
  const double mean = levels.mean;
  const double gain = 1 / levels.scale;
  if constexpr (std::is_same_v<T, float>) {
    // If floats hold the mean and the gain, a power of two, then they round just as doubles would.
    const bool moderate = gain > 1e-20 && gain < 1e20 && mean > -1e30 && mean < 1e30;
    const float centre = moderate ? static_cast<float>(mean) : 0;
    const float factor = moderate ? static_cast<float>(gain) : 0;
    if (moderate && centre == mean && factor == gain) {
      for (Index i = 0; i < count; ++i) out[i] = (values[i] - centre) * factor;
      return;
    }
  }
  for (Index i = 0; i < count; ++i) out[i] = static_cast<float>((values[i] - mean) * gain);
}

template <Simd level>
void PixelKernels<level>::expect(const Image& image, Index y) {
  if (image.column_stride <= 0 || image.column_stride > 24) return;
  prefetch(reinterpret_cast<const float*>(image.data + y * image.row_stride),
           image.shape.columns * image.column_stride / 4);
}

template <Simd level>
bool PixelKernels<level>::finite(const std::byte* floats, Index count) {
  constexpr std::uint32_t kExponent = 0x7F800000;
  constexpr std::uint32_t kDoubling = 0x00800000;  // carries a full exponent into the top bit
  std::uint32_t bits = 0;
  for (Index i = 0; i < count; ++i) {
    bits |= (value_at<std::uint32_t>(floats + 4 * i) & kExponent) + kDoubling;
  }
  return bits >> 31 == 0;
}

template struct PixelKernels<kLevel>;
template void PixelKernels<kLevel>::tally(const float*, Index, double, Survey&);
template void PixelKernels<kLevel>::tally(const double*, Index, double, Survey&);
template void PixelKernels<kLevel>::normalise(const float*, Index, const Survey&, float*);
template void PixelKernels<kLevel>::normalise(const double*, Index, const Survey&, float*);

}  // namespace striate
