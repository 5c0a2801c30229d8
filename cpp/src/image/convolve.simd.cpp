#include "image/convolve.hpp"
#include "runtime/simd.hpp"

namespace striate {
namespace {

constexpr int kOutputs = RowMix::kOutputs;
constexpr int kWidestMix = kLanes == 16 ? 4 : 2;  // vectors whose sums fit the registers

// `vectors` vectors of each output from column x on, or only `count` floats of one.
template <int vectors>
STRIATE_INLINE void mix_columns(const RowMix& mix, Index x, Index count) {
  Floats reference[vectors];
  Floats sums[kOutputs][vectors];
  STRIATE_UNROLL
  for (int v = 0; v < vectors; ++v) {
    reference[v] = load_first(mix.reference + mix.first + x + v * kLanes, count);
    STRIATE_UNROLL
    for (int k = 0; k < kOutputs; ++k) sums[k][v] = Floats(0.0F);
  }
  for (Index j = 0; j < mix.count; ++j) {
    const float* row = mix.rows[j] + mix.first + x;
    STRIATE_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const Floats difference = load_first(row + v * kLanes, count) - reference[v];
      STRIATE_UNROLL
      for (int k = 0; k < kOutputs; ++k) {
        sums[k][v] = xsimd::fma(Floats(mix.weights[j * kOutputs + k]), difference, sums[k][v]);
      }
    }
  }
  const Floats keep(mix.keep);
  const Floats gain(mix.gain);
  STRIATE_UNROLL
  for (int k = 0; k < kOutputs; ++k) {
    const Floats offset(mix.offsets[k]);
    float* out = mix.out[k] + x;
    STRIATE_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const Floats value = xsimd::fma(xsimd::fma(keep, reference[v], sums[k][v]), gain, offset);
      store_first(out + v * kLanes, value, count);
    }
  }
}

// Taps at +i and -i share one product. As in RowMix, they weigh differences from the centre.
template <int order>
void filter_row_to(const float* row, Index width, const float* taps, Index radius,
                   float* const* out) {
  constexpr int kVectors = 2;
  const Index length = 2 * radius + 1;
  for (Index x = 0; x < width; x += kVectors * kLanes) {
    Floats twice_centre[kVectors];
    Floats sums[order + 1][kVectors];
    STRIATE_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      twice_centre[v] = Floats(2.0F) * load(row + x + v * kLanes);
      STRIATE_UNROLL
      for (int n = 0; n <= order; ++n) sums[n][v] = Floats(0.0F);
    }
    for (Index i = radius; i > 0; --i) {
      STRIATE_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const Floats right = load(row + x + v * kLanes + i);
        const Floats left = load(row + x + v * kLanes - i);
        const Floats parts[2] = {right + left - twice_centre[v], right - left};
        STRIATE_UNROLL
        for (int n = 0; n <= order; ++n) {
          sums[n][v] = xsimd::fma(Floats(taps[n * length + radius + i]), parts[n % 2], sums[n][v]);
        }
      }
    }
    STRIATE_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      sums[0][v] = xsimd::fma(Floats(0.5F), twice_centre[v], sums[0][v]);
      STRIATE_UNROLL
      for (int n = 0; n <= order; ++n) store(out[n] + x + v * kLanes, sums[n][v]);
    }
  }
}

}  // namespace

template <Simd level>
void ConvolveKernels<level>::mix_rows(const RowMix& mix) {
  if (mix.width < kLanes) return mix_columns<1>(mix, 0, mix.width);
  Index x = 0;
  for (; x + kWidestMix * kLanes <= mix.width; x += kWidestMix * kLanes) {
    mix_columns<kWidestMix>(mix, x, kLanes);
  }
  for (; x + 2 * kLanes <= mix.width; x += 2 * kLanes) mix_columns<2>(mix, x, kLanes);
  // The last vector moves inward, and computes some pixels again.
  for (const Index last = mix.width - kLanes; x < mix.width; x += kLanes) {
    mix_columns<1>(mix, x < last ? x : last, kLanes);
  }
}

template <Simd level>
void ConvolveKernels<level>::filter_row(const float* row, Index width, const float* taps,
                                        Index radius, int order, float* const* out) {
  constexpr decltype(&filter_row_to<0>) kByOrder[] = {
      filter_row_to<0>, filter_row_to<1>, filter_row_to<2>, filter_row_to<3>, filter_row_to<4>};
  kByOrder[order](row, width, taps, radius, out);
}

template <Simd level>
void ConvolveKernels<level>::decimate_row(const float* row, Index step, const float* taps,
                                          Index length, float* out, Index count) {
  for (Index i = 0; i < count; ++i, row += step) {
    Floats sums[2] = {Floats(0.0F), Floats(0.0F)};
    for (Index j = 0; j < length; j += 2 * kLanes) {
      STRIATE_UNROLL
      for (int v = 0; v < 2; ++v) {
        const Index at = j + v * kLanes;
        sums[v] = xsimd::fma(load(taps + at), load(row + at), sums[v]);
      }
    }
    out[i] = lane_sum(sums[0] + sums[1]);
  }
}

template struct ConvolveKernels<kLevel>;

}  // namespace striate
