#include "target/vp_kernels.hpp"

#include "runtime/simd.hpp"

namespace striate::rgff {
namespace {

// Lambert's continued fraction to 7 terms: within 1e-6 below 3, and 1e-4 everywhere.
STRIATE_INLINE Floats quick_tanh(Floats x) {
  x = xsimd::min(xsimd::max(x, Floats(-4.97F)), Floats(4.97F));
  const Floats s = x * x;
  return x * (((s + 378.F) * s + 17325.F) * s + 135135.F) /
         (((s * 28.F + 3150.F) * s + 62370.F) * s + 135135.F);
}

}  // namespace

template <Simd level>
void VpKernels<level>::magnitude(const float* even, const float* odd, Index count, float* to) {
  for_vectors(count, [=](Index i, auto lanes) {
    const Floats e = load_first(even + i, lanes);
    const Floats o = load_first(odd + i, lanes);
    store_first(to + i, xsimd::sqrt(e * e + o * o), lanes);
  });
}

template <Simd level>
void VpKernels<level>::saturate(const float* even, const float* odd, float gain, Index count,
                                float* even_sums, float* odd_sums, float* totals) {
  for_vectors(count, [=](Index i, auto lanes) {
    const Floats e = quick_tanh(load_first(even + i, lanes) * gain);
    const Floats o = quick_tanh(load_first(odd + i, lanes) * gain);
    store_first(even_sums + i, load_first(even_sums + i, lanes) + e, lanes);
    store_first(odd_sums + i, load_first(odd_sums + i, lanes) + o, lanes);
    store_first(totals + i, load_first(totals + i, lanes) + xsimd::sqrt(e * e + o * o), lanes);
  });
}

template <Simd level>
void VpKernels<level>::moments(const float* even, const float* odd, const float* energy, float gain,
                               float offset, Index count, float* rows) {
  for_vectors(count, [=](Index i, auto lanes) {
    const auto put = [=](Index row, Floats term) {
      store_first(rows + row * count + i, term, lanes);
    };
    const Floats e = load_first(even + i, lanes);
    const Floats o = load_first(odd + i, lanes);
    const Floats u = load_first(energy + i, lanes) * gain + offset;
    put(0, xsimd::sqrt(e * e + o * o) * gain);
    put(1, u);
    put(2, u * u);
    put(3, u * xsimd::log(u));
  });
}

template struct VpKernels<kLevel>;

}  // namespace striate::rgff
