// A forward transform of any length on the lanes' FFT, by Bluestein's method.
//
// Since 2 n k = n^2 + k^2 - (k - n)^2, a transform is a product with the chirp exp(-i pi n^2 / N),
// a convolution with its conjugate, and the product again. The convolution takes two FFTs, of any
// size from 2 N - 1 up.
#pragma once

#include "engine/lane_fft.hpp"

namespace striate {

struct Bluestein {
  explicit Bluestein(Index samples);

  Index length;
  LaneFft fft;
  std::vector<float> chirp;            // (re, im) for each sample
  std::vector<float> kernel;           // the conjugate chirp's spectrum, over the FFT's size
  std::vector<std::int32_t> padded;    // gathers the samples, and a zero in place of the padding
  std::vector<std::int32_t> reversed;  // gathers backwards, which turns the FFT's sign
};

template <Simd>
struct BluesteinKernels {
  // Element gather[n] of `in` is sample n. `work` and `out` have room for the FFT's size.
  static void run(const Bluestein& plan, const float* in, const std::int32_t* gather, float* work,
                  float* out);
};

}  // namespace striate
