#include "image/convolve.hpp"
#include "runtime/lanes.hpp"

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

// Vectors that are filtered together: enough to hide the latency of a sum, few enough for
// registers.
template <int order>
constexpr int kFilteredVectors = order <= 1 && kLanes < 16 ? 4 : 2;

// Applies the filters 0..order to `vectors` vectors, whose neighbours at offset i start at at(i).
// `taps` is the centre of the first filter. Taps at +i and -i share one product. If `centred`, they
// weigh differences from the centre, as in RowMix.
template <int order, int vectors, bool centred, class At>
STRIATE_INLINE void fold_taps(const At& at, const float* taps, Index tap_stride, Index radius,
                              Floats (&sums)[order + 1][vectors]) {
  Floats twice_centre[vectors];
  STRIATE_UNROLL
  for (int v = 0; v < vectors; ++v) {
    twice_centre[v] = Floats(2.0F) * load(at(0) + v * kLanes);
    STRIATE_UNROLL
    for (int n = 0; n <= order; ++n) sums[n][v] = Floats(0.0F);
  }
  for (Index i = radius; i > 0; --i) {
    STRIATE_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const Floats after = load_once(at(i) + v * kLanes);
      const Floats before = load_once(at(-i) + v * kLanes);
      Floats parts[2] = {after + before, after - before};
      if constexpr (centred) parts[0] -= twice_centre[v];
      STRIATE_UNROLL
      for (int n = 0; n <= order; ++n) {
        sums[n][v] = xsimd::fma(Floats(taps[n * tap_stride + i]), parts[n % 2], sums[n][v]);
      }
    }
  }
  const Floats weight(centred ? 1.0F : taps[0]);
  STRIATE_UNROLL
  for (int v = 0; v < vectors; ++v) {
    sums[0][v] = xsimd::fma(weight, load(at(0) + v * kLanes), sums[0][v]);
  }
}

template <int order>
void filter_row_to(const float* row, Index width, const float* taps, Index radius,
                   float* const* out) {
  constexpr int kVectors = kFilteredVectors<order>;
  for (Index x = 0; x < width; x += kVectors * kLanes) {
    Floats sums[order + 1][kVectors];
    fold_taps<order, kVectors, true>([=](Index i) { return row + x + i; }, taps + radius,
                                     2 * radius + 1, radius, sums);
    STRIATE_UNROLL
    for (int n = 0; n <= order; ++n) {
      float* const to = out[n] + x;
      STRIATE_UNROLL
      for (int v = 0; v < kVectors; ++v) store(to + v * kLanes, sums[n][v]);
    }
  }
}

// `vectors` vectors of each output row from column x on, or only `count` floats of one.
template <int order, int vectors>
STRIATE_INLINE void filter_strip(const ColumnFilters& filters, Index x, Index count) {
  const Index column = filters.first + x;
  for (Index y = 0; y < filters.shape.rows; ++y) {
    const float* const* centre = filters.rows + y + filters.radius;
    Floats sums[order + 1][vectors];
    fold_taps<order, vectors, (order >= 2)>([=](Index i) { return centre[i] + column; },
                                            filters.taps, filters.tap_stride, filters.radius, sums);
    STRIATE_UNROLL
    for (int n = 0; n <= order; ++n) {
      const OutputRows& out = filters.out[n];
      if (out.first == nullptr) continue;
      float* const to = out.first + y * out.stride + x;
      const Floats gain(out.gain);
      const Floats offset(out.offset);
      STRIATE_UNROLL
      for (int v = 0; v < vectors; ++v) {
        store_first(to + v * kLanes, xsimd::fma(sums[n][v], gain, offset), count);
      }
    }
  }
}

template <int order>
void filter_columns_to(const ColumnFilters& given) {
  constexpr int kVectors = kFilteredVectors<order>;
  const ColumnFilters filters = given;  // which the stores cannot then be thought to change
  const Index width = filters.shape.columns;
  Index x = 0;
  for (; x + kVectors * kLanes <= width; x += kVectors * kLanes) {
    filter_strip<order, kVectors>(filters, x, kLanes);
  }
  for (; x < width; x += kLanes) filter_strip<order, 1>(filters, x, width - x);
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
void ConvolveKernels<level>::filter_columns(const ColumnFilters& filters) {
  constexpr decltype(&filter_columns_to<1>) kByOrder[] = {
      filter_columns_to<1>, filter_columns_to<2>, filter_columns_to<3>, filter_columns_to<4>};
  kByOrder[filters.order - 1](filters);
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
