// Forward Fourier transforms of any length, on FFTW.
#pragma once

#include <complex>

#include "striate/view.hpp"

namespace striate {

const char* fft_library();

// An unnormalised 1-D transform. Immutable, so any thread may run it.
class Fft {
 public:
  explicit Fft(Index length);
  ~Fft();
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;

  // `in` and `out` are distinct and 64-byte aligned. `in` may be overwritten.
  void operator()(std::complex<float>* in, std::complex<float>* out) const;

 private:
  void* plan_;
};

}  // namespace striate
