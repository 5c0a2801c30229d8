#include "filters/bank/lane_fft.hpp"
#include "filters/bank/complex_lanes.hpp"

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

// z exp(2 pi i k / N). The loops that call it unroll, so the tests cost nothing.
template <int N>
STRIATE_INLINE Complex rotate(Complex z, int k) {
  if (k == 0) return z;
  if (4 * k == N) return {-z.im, z.re};
  return z * Complex{Floats(kRoots<N>.cos[k]), Floats(kRoots<N>.sin[k])};
}

template <int N>
STRIATE_INLINE void dft(Complex (&z)[N]);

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
    z[n] = {even.re - odd.im, even.im + odd.re};
    z[N - n] = {even.re + odd.im, even.im - odd.re};
  }
}

// Cooley and Tukey's split of A * B points, in registers.
template <int A, int B>
STRIATE_INLINE void split_dft(Complex (&z)[A * B]) {
  Complex turned[B][A];
  STRIATE_UNROLL
  for (int a = 0; a < A; ++a) {
    Complex line[B];
    STRIATE_UNROLL
    for (int b = 0; b < B; ++b) line[b] = z[a + A * b];
    dft(line);
    STRIATE_UNROLL
    for (int b = 0; b < B; ++b) turned[b][a] = rotate<A * B>(line[b], a * b);
  }
  STRIATE_UNROLL
  for (int b = 0; b < B; ++b) {
    dft(turned[b]);
    STRIATE_UNROLL
    for (int a = 0; a < A; ++a) z[b + B * a] = turned[b][a];
  }
}

template <int N>
STRIATE_INLINE void dft(Complex (&z)[N]) {
  if constexpr (N == 2) {
    const Complex first = z[0];
    z[0] = first + z[1];
    z[1] = first - z[1];
  } else if constexpr (N % 2 == 0) {
    split_dft<2, N / 2>(z);
  } else if constexpr (N > 1) {
    odd_prime_dft(z);
  }
}

struct Job {
  const LaneFft::Stage* stages;
  const float* twiddles;
  const float* in;
  const std::int32_t* gather;
  float* out;
};

// Runs one stage over positions [first, last).
template <int N>
void run_stage(const Job& job, const LaneFft::Stage& stage, Index first, Index last) {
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
      z[0] = load_element(at);
      STRIATE_UNROLL
      for (int q = 1; q < N; ++q) {
        z[q] = load_element(at + q * step) * broadcast(twiddle + 2 * (q - 1));
      }
      dft(z);
      STRIATE_UNROLL
      for (int q = 0; q < N; ++q) store_element(at + q * step, z[q]);
    }
  }
}

using StageRunner = void (*)(const Job&, const LaneFft::Stage&, Index, Index);
constexpr StageRunner kByRadix[] = {nullptr,      run_stage<1>, run_stage<2>,
                                    run_stage<3>, run_stage<4>, run_stage<5>,
                                    run_stage<6>, run_stage<7>, run_stage<8>};

// Stages 0 to `top` on the block at `first`: depth first, until a block fits the L1 cache.
void run_block(const Job& job, Index top, Index first) {
  constexpr Index kCachedElements = 16384 / (kElement * sizeof(float));
  const LaneFft::Stage& stage = job.stages[top];
  const Index last = first + stage.radix * stage.span;
  if (top > 0 && last - first > kCachedElements) {
    for (Index at = first; at < last; at += stage.span) run_block(job, top - 1, at);
  } else {
    for (Index i = 0; i < top; ++i) kByRadix[job.stages[i].radix](job, job.stages[i], first, last);
  }
  kByRadix[stage.radix](job, stage, first, last);
}

}  // namespace

template <Simd level>
void LaneFftKernels<level>::run(const LaneFft& fft, const float* in, const std::int32_t* gather,
                                float* out) {
  const Job job{fft.stages.data(), fft.twiddles.data(), in, gather, out};
  run_block(job, static_cast<Index>(fft.stages.size()) - 1, 0);
}

template struct LaneFftKernels<kLevel>;

}  // namespace striate
