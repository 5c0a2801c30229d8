// What peaks and minima share: a bitmap of the pixels that no neighbour exceeds.
#pragma once

#include <cstdint>

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// Bit x & 63 of word x >> 6 stands for column x.
using Word = std::uint64_t;

// At the top and bottom, the one neighbouring row stands on both sides.
template <class T>
struct Surroundings {
  const T* above;
  const T* row;
  const T* below;
  Index columns;
};

template <class T>
Surroundings<T> neighbourhood(View<const T> values, Index y) {
  const Index above = y > 0 ? y - 1 : Index{values.rows > 1};
  const Index below = y + 1 < values.rows ? y + 1 : above;
  return {values.row(above), values.row(y), values.row(below), values.columns};
}

struct MarkedRow {
  Index marks;
  bool tied;  // a marked pixel may equal one of its neighbours
  bool finite;
};

// Heights and offsets stop here, so that two squares fit in 32 bits.
inline constexpr std::int32_t kLongestLeg = 32000;

template <Simd>
struct ExtremaKernels {
  // Marks the pixels that are at least `floor` and at least all their neighbours.
  static MarkedRow mark_highest(Surroundings<float> rows, float floor, Word* bits);
  static MarkedRow mark_highest(Surroundings<double> rows, double floor, Word* bits);
  static void mark_lowest(Surroundings<float> rows, Word* bits);
  static void mark_lowest(Surroundings<double> rows, Word* bits);

  // heights[x] = min(heights[x], others[x] + 1).
  static void descend(const std::int32_t* others, Index count, std::int32_t* heights);
  // The least dx^2 + centre[dx]^2 over [-left, right], if that is under kLongestLeg^2. It reads up
  // to kMaxLanes beyond either end, where the heights must be kLongestLeg or more.
  static std::int32_t nearest(const std::int32_t* centre, Index left, Index right);
};

}  // namespace striate
