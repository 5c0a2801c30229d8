// What peaks and minima share: a bitmap of the pixels that no neighbour exceeds.
#pragma once

#include <cstdint>

#include "runtime/dispatch.hpp"
#include "runtime/index.hpp"

namespace striate {

// Bit x & 63 of word x >> 6 stands for column x.
using Word = std::uint64_t;

// Rows that are marked together, so that each is loaded once for the three that it borders.
inline constexpr Index kBandRows = 8;

// An image with each band as one row.
inline Shape bands_of(Shape image) {
  return {ceil_div(image.rows, kBandRows), kBandRows * image.columns};
}

struct MarkedBand {
  Index marks;
  bool tied;  // a marked pixel may equal one of its neighbours
  bool finite;
};

// Heights and offsets stop here, so that two squares fit in 32 bits.
inline constexpr std::int32_t kLongestLeg = 32000;

template <Simd>
struct ExtremaKernels {
  // Marks the pixels that are at least `floor` and at least all their neighbours, in the band of
  // rows from `top`. `bits` has kBandRows rows; those past the image's last are cleared.
  static MarkedBand mark_highest(View<const float> values, Index top, float floor, View<Word> bits);
  static MarkedBand mark_highest(View<const double> values, Index top, double floor,
                                 View<Word> bits);
  static void mark_lowest(View<const float> values, Index top, View<Word> bits);
  static void mark_lowest(View<const double> values, Index top, View<Word> bits);

  // heights[x] = min(heights[x], others[x] + 1).
  static void descend(const std::int32_t* others, Index count, std::int32_t* heights);
  // The least dx^2 + centre[dx]^2 over [-left, right], if that is under kLongestLeg^2. It reads up
  // to kMaxLanes beyond either end, where the heights must be kLongestLeg or more.
  static std::int32_t nearest(const std::int32_t* centre, Index left, Index right);
};

}  // namespace striate
