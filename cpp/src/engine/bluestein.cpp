#include "engine/bluestein.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "runtime/scratch.hpp"

namespace striate {

Bluestein::Bluestein(Index samples) : length(samples), fft(LaneFft::quick_size(2 * samples - 1)) {
  const Index lanes = simd_lanes();
  List<float> taps(2 * lanes * fft.size);  // elements, of which only the first lane is used
  for (Index n = 0; n < length; ++n) {
    // Reducing n^2 as an integer keeps the phase exact at any length.
    const double turns = static_cast<double>(n * n % (2 * length)) / static_cast<double>(length);
    const std::complex<float> value(std::polar(1.0, -std::numbers::pi * turns));
    chirp.insert(chirp.end(), {value.real(), value.imag()});
    for (const Index at : {n, (fft.size - n) % fft.size}) {
      taps[2 * lanes * at] = value.real();
      taps[2 * lanes * at + lanes] = -value.imag();
    }
  }

  List<float> spectrum(taps.size());
  dispatch<LaneFftKernels>(
      [&](auto kernels) { kernels.run(fft, taps.data(), fft.order.data(), spectrum.data()); });
  for (Index i = 0; i < 2 * fft.size; ++i) {
    kernel.push_back(spectrum[lanes * i] / static_cast<float>(fft.size));
  }
  for (const Index k : fft.order) {
    padded.push_back(static_cast<std::int32_t>(std::min(k, length)));
    reversed.push_back(static_cast<std::int32_t>((fft.size - k) % fft.size));
  }
}

}  // namespace striate
