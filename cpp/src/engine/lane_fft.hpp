// An FFT with one line in each SIMD lane. It needs no shuffles, and it gathers its input, so a
// narrow band is never padded with zeros in memory. FFTW offers neither.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// out[n] = sum over k of in[k] exp(+2 pi i k n / size), by decimation in time.
struct LaneFft {
  struct Stage {
    int radix;
    Index span;      // length of the transforms that this stage joins; 1 for the first
    Index twiddles;  // offset of its (re, im) pairs
  };

  explicit LaneFft(Index length);
  static bool supports(Index length);    // whether it has no prime factor above 7
  static Index quick_size(Index least);  // the next of 8, 10, 12, 14, 16, 20, 24, ...

  Index size;
  std::vector<Stage> stages;
  std::vector<float> twiddles;
  std::vector<std::int32_t> order;  // the k that the first stage reads at each position
};

// (cos, sin) of 2 pi k / count, for k in [0, count).
std::vector<float> unit_roots(Index count);

template <Simd>
struct LaneFftKernels {
  // Element gather[i] of `in` is input order[i].
  static void run(const LaneFft& fft, const float* in, const std::int32_t* gather, float* out);
  // The same, but `out` gets one vector for each output: its magnitude times `scale`. The FFT must
  // have two stages or more.
  static void magnitudes(const LaneFft& fft, const float* in, const std::int32_t* gather,
                         float* work, float scale, float* out);
};

}  // namespace striate
