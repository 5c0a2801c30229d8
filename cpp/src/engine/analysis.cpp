#include "engine/analysis.hpp"

namespace striate {

Forward::Forward(const Side& along) : side(&along), gather(along.length) {
  const Index length = along.length;
  if (LaneFft::supports(length)) {
    lanes.emplace(length);
  } else {
    fftw.emplace(length);
  }
  for (Index i = 0; i < length; ++i) {
    // The lanes' transform is an inverse one: reversing its input makes it a forward one.
    Index n = lanes ? (length - lanes->order[i]) % length : i;
    // Makhoul's order, even samples up and odd ones down, gives a cosine transform by one FFT.
    if (along.mirrored) n = 2 * n < length ? 2 * n : 2 * (length - n) - 1;
    gather[i] = static_cast<std::int32_t>(n);
  }
}

}  // namespace striate
