#include "engine/analysis.hpp"

namespace striate {

Forward::Forward(const Side& along) : side(&along), gather(along.length) {
  const Index length = along.length;
  if (LaneFft::supports(length)) {
    smooth.emplace(length);
  } else {
    any_length.emplace(length);
  }
  const bool convolved = std::is_same_v<AnyLengthFft, Bluestein> && !smooth;
  room =
      round_up(convolved ? LaneFft::quick_size(2 * length - 1) : length, 2 * kMaxLanes) + kMaxLanes;
  for (Index i = 0; i < length; ++i) {
    // The lanes' transform is an inverse one: reversing its input makes it a forward one.
    Index n = smooth ? (length - smooth->order[i]) % length : i;
    // Makhoul's order, even samples up and odd ones down, gives a cosine transform by one FFT.
    if (along.mirrored) n = 2 * n < length ? 2 * n : 2 * (length - n) - 1;
    gather[i] = static_cast<std::int32_t>(n);
  }
}

}  // namespace striate
