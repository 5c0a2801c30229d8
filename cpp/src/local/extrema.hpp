// The SIMD loops under peaks and minima.
#pragma once

#include <cstdint>

#include "runtime/dispatch.hpp"
#include "runtime/index.hpp"

namespace striate {

// How a pixel compares with the most extreme of its 8 neighbours.
enum Standing : std::uint8_t { kBeaten = 0, kTied = 1, kUnrivalled = 2 };

// Heights and offsets stop here, so that two squares fit in 32 bits.
inline constexpr std::int32_t kLongestLeg = 32000;

template <Simd>
struct ExtremaKernels {
  // The Standing of each pixel of row y, as the highest of its neighbourhood or else as the lowest.
  // `bound` counts as one more neighbour.
  template <bool highest, class T>
  static void rank_row(View<const T> values, Index y, T bound, std::uint8_t* standings);

  // heights[x] = min(heights[x], others[x] + 1).
  static void descend(const std::int32_t* others, Index count, std::int32_t* heights);
  // The least dx^2 + centre[dx]^2 over [-left, right], if that is under kLongestLeg^2. It reads up
  // to kMaxLanes beyond either end, where the heights must be kLongestLeg or more.
  static std::int32_t nearest(const std::int32_t* centre, Index left, Index right);
};

}  // namespace striate
