#include "engine/lane_fft.hpp"
#include "engine/complex_lanes.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// exp(2 pi i k / N) at compile time, by Taylor's series.
template <int N>
struct Roots {
  float cos[N] = {};
  float sin[N] = {};

  constexpr Roots() {
    for (int k = 0; k < N; ++k) {
      const double angle = 6.283185307179586 * k / N;
      double sums[4] = {};
      double term = 1;
      for (int power = 0; power < 48; term *= angle / ++power) sums[power % 4] += term;
      cos[k] = static_cast<float>(sums[0] - sums[2]);
      sin[k] = static_cast<float>(sums[1] - sums[3]);
    }
  }
};

template <int N>
constexpr Roots<N> kRoots;

template <int N>
STRIATE_INLINE void dft(Complex (&z)[N]);

// a + ib and a - ib.
STRIATE_INLINE void turn_both_ways(Complex a, Complex b, Complex& plus, Complex& minus) {
  plus = {a.re - b.im, a.im + b.re};
  minus = {a.re + b.im, a.im - b.re};
}

// Inputs k and N - k share their cosine, and their sine up to its sign.
template <int N>
STRIATE_INLINE void odd_prime_dft(Complex (&z)[N]) {
  constexpr int kHalf = N / 2;
  const Complex first = z[0];
  Complex sums[kHalf];
  Complex differences[kHalf];
  STRIATE_UNROLL
  for (int k = 0; k < kHalf; ++k) {
    sums[k] = z[k + 1] + z[N - 1 - k];
    differences[k] = z[k + 1] - z[N - 1 - k];
    z[0] = z[0] + sums[k];
  }
  STRIATE_UNROLL
  for (int n = 1; n <= kHalf; ++n) {
    Complex even = first + sums[0] * Floats(kRoots<N>.cos[n]);
    Complex odd = differences[0] * Floats(kRoots<N>.sin[n]);
    STRIATE_UNROLL
    for (int k = 1; k < kHalf; ++k) {
      even = even + sums[k] * Floats(kRoots<N>.cos[(k + 1) * n % N]);
      odd = odd + differences[k] * Floats(kRoots<N>.sin[(k + 1) * n % N]);
    }
    turn_both_ways(even, odd, z[n], z[N - n]);
  }
}

// From the transforms of the even and the odd inputs. The loops unroll, so the tests cost nothing.
template <int N>
STRIATE_INLINE void even_dft(Complex (&z)[N]) {
  constexpr int kHalf = N / 2;
  Complex even[kHalf];
  Complex odd[kHalf];
  STRIATE_UNROLL
  for (int k = 0; k < kHalf; ++k) {
    even[k] = z[2 * k];
    odd[k] = z[2 * k + 1];
  }
  dft(even);
  dft(odd);
  STRIATE_UNROLL
  for (int n = 0; n < kHalf; ++n) {
    if (4 * n == N) {
      turn_both_ways(even[n], odd[n], z[n], z[n + kHalf]);
      continue;
    }
    if (n > 0) odd[n] = odd[n] * Complex{Floats(kRoots<N>.cos[n]), Floats(kRoots<N>.sin[n])};
    z[n] = even[n] + odd[n];
    z[n + kHalf] = even[n] - odd[n];
  }
}

template <int N>
STRIATE_INLINE void dft(Complex (&z)[N]) {
  if constexpr (N % 2 == 0) {
    even_dft(z);
  } else if constexpr (N > 1) {
    odd_prime_dft(z);
  }
}

struct FftJob {
  const LaneFft::Stage* stages;
  const float* twiddles;
  const float* in;
  const std::int32_t* gather;
  float* out;
};

// Transforms N elements that lie `step` floats apart, each but the first times its twiddle.
template <int N>
STRIATE_INLINE void butterfly(const float* at, Index step, const float* twiddle, Complex (&z)[N]) {
  z[0] = load_element(at);
  STRIATE_UNROLL
  for (int q = 1; q < N; ++q) z[q] = load_element(at + q * step) * broadcast(twiddle + 2 * (q - 1));
  dft(z);
}

// Runs one stage over positions [first, last).
template <int N>
void run_stage(const FftJob& job, const LaneFft::Stage& stage, Index first, Index last) {
  Complex z[N];
  float* const out = job.out;
  if (stage.span == 1) {
    const float* const in = job.in;
    const std::int32_t* const gather = job.gather;
    for (Index at = first; at < last; at += N) {
      STRIATE_UNROLL
      for (int q = 0; q < N; ++q) z[q] = load_element(in + gather[at + q] * kElement);
      dft(z);
      STRIATE_UNROLL
      for (int q = 0; q < N; ++q) store_element(out + (at + q) * kElement, z[q]);
    }
    return;
  }
  const Index span = stage.span;
  const Index step = span * kElement;
  for (Index group = first; group < last; group += N * span) {
    const float* twiddle = job.twiddles + stage.twiddles;
    float* const end = out + group * kElement + step;
    for (float* at = end - step; at < end; at += kElement, twiddle += 2 * (N - 1)) {
      butterfly(at, step, twiddle, z);
      STRIATE_UNROLL
      for (int q = 0; q < N; ++q) store_element(at + q * step, z[q]);
    }
  }
}

// The last stage, which keeps only magnitudes.
template <int N>
void run_magnitudes(const FftJob& job, const LaneFft::Stage& stage, float scale, float* out) {
  const Index span = stage.span;
  const float* const work = job.out;
  const float* const twiddles = job.twiddles + stage.twiddles;
  for (Index j = 0; j < span; ++j) {
    Complex z[N];
    butterfly(work + j * kElement, span * kElement, twiddles + 2 * (N - 1) * j, z);
    STRIATE_UNROLL
    for (int q = 0; q < N; ++q) {
      store(out + (j + q * span) * kLanes, magnitude(z[q].re, z[q].im) * Floats(scale));
    }
  }
}

using StageRunner = void (*)(const FftJob&, const LaneFft::Stage&, Index, Index);
constexpr StageRunner kByRadix[] = {nullptr,      run_stage<1>, run_stage<2>,
                                    run_stage<3>, run_stage<4>, run_stage<5>,
                                    run_stage<6>, run_stage<7>, run_stage<8>};

// The stages before `top`, on the block at `first`: depth first, until a block fits the L1 cache.
void run_stages_before(const FftJob& job, Index top, Index first) {
  constexpr Index kCachedElements = 16384 / (kElement * sizeof(float));
  const LaneFft::Stage& stage = job.stages[top];
  const Index last = first + stage.radix * stage.span;
  if (top == 0 || last - first <= kCachedElements) {
    for (Index i = 0; i < top; ++i) kByRadix[job.stages[i].radix](job, job.stages[i], first, last);
    return;
  }
  const LaneFft::Stage& below = job.stages[top - 1];
  for (Index at = first; at < last; at += stage.span) {
    run_stages_before(job, top - 1, at);
    kByRadix[below.radix](job, below, at, at + stage.span);
  }
}

}  // namespace

template <Simd level>
void LaneFftKernels<level>::run(const LaneFft& fft, const float* in, const std::int32_t* gather,
                                float* out) {
  const FftJob job{fft.stages.data(), fft.twiddles.data(), in, gather, out};
  const Index top = static_cast<Index>(fft.stages.size()) - 1;
  run_stages_before(job, top, 0);
  kByRadix[job.stages[top].radix](job, job.stages[top], 0, fft.size);
}

template <Simd level>
void LaneFftKernels<level>::magnitudes(const LaneFft& fft, const float* in,
                                       const std::int32_t* gather, float* work, float scale,
                                       float* out) {
  constexpr decltype(&run_magnitudes<2>) kLast[] = {
      run_magnitudes<2>, run_magnitudes<3>, run_magnitudes<4>, run_magnitudes<5>,
      run_magnitudes<6>, run_magnitudes<7>, run_magnitudes<8>};
  const FftJob job{fft.stages.data(), fft.twiddles.data(), in, gather, work};
  const Index top = static_cast<Index>(fft.stages.size()) - 1;
  run_stages_before(job, top, 0);
  kLast[job.stages[top].radix - 2](job, job.stages[top], scale, out);
}

template struct LaneFftKernels<kLevel>;

}  // namespace striate
