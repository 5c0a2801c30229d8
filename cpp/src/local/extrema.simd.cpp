#include "local/extrema.hpp"

#include "runtime/simd.hpp"

namespace striate {

// A plain loop, which the compiler vectorises for each level.
template <Simd level>
template <bool highest, class T>
void ExtremaKernels<level>::rank_row(View<const T> values, Index y, T bound,
                                     std::uint8_t* standings) {
  const auto best = [](T a, T b) { return (highest ? a > b : a < b) ? a : b; };
  const auto standing = [](T value, T rival) {
    const int beats = highest ? value > rival : value < rival;
    return static_cast<std::uint8_t>(beats + (highest ? value >= rival : value <= rival));
  };
  const T* row = values.data + y * values.stride;
  const auto rank_at_border = [&](Index x) {
    T rival = bound;
    for (Index dy = y > 0 ? -1 : 0; dy <= 1 && y + dy < values.rows; ++dy) {
      for (Index dx = x > 0 ? -1 : 0; dx <= 1 && x + dx < values.columns; ++dx) {
        if (dy != 0 || dx != 0) rival = best(rival, row[dy * values.stride + x + dx]);
      }
    }
    standings[x] = standing(row[x], rival);
  };
  const Index last = values.columns - 1;
  rank_at_border(0);
  rank_at_border(last);
  if (values.rows == 1) {
    for (Index x = 1; x < last; ++x) rank_at_border(x);
    return;
  }
  // At the top and bottom, the one neighbouring row stands on both sides.
  const T* above = y > 0 ? row - values.stride : row + values.stride;
  const T* below = y + 1 < values.rows ? row + values.stride : above;
  for (Index x = 1; x < last; ++x) {
    const T top = best(best(above[x - 1], above[x]), best(above[x + 1], row[x - 1]));
    const T bottom = best(best(below[x - 1], below[x]), best(below[x + 1], row[x + 1]));
    standings[x] = standing(row[x], best(best(top, bottom), bound));
  }
}

template <Simd level>
void ExtremaKernels<level>::descend(const std::int32_t* others, Index count,
                                    std::int32_t* heights) {
  for (Index x = 0; x < count; ++x)
    heights[x] = others[x] < heights[x] ? others[x] + 1 : heights[x];
}

template <Simd level>
std::int32_t ExtremaKernels<level>::nearest(const std::int32_t* centre, Index left, Index right) {
  const Ints lanes = xsimd::to_int(lane_numbers());
  const auto squares_from = [&](std::int32_t offset) {
    const Ints height = xsimd::min(Ints::load_unaligned(centre + offset), Ints(kLongestLeg));
    const Ints across = lanes + Ints(offset);
    return height * height + across * across;
  };
  constexpr auto kStep = static_cast<std::int32_t>(kLanes);
  Ints least = xsimd::min(squares_from(-kStep), squares_from(0));
  for (std::int32_t reach = kStep; reach < kLongestLeg && (reach <= left || reach <= right) &&
                                   !xsimd::any(least <= Ints(reach * reach));
       reach += kStep) {
    if (reach <= left) least = xsimd::min(least, squares_from(-reach - kStep));
    if (reach <= right) least = xsimd::min(least, squares_from(reach));
  }
  std::int32_t values[kLanes];
  least.store_unaligned(values);
  std::int32_t result = kLongestLeg * kLongestLeg;
  for (const std::int32_t value : values) result = value < result ? value : result;
  return result;
}

template struct ExtremaKernels<kLevel>;
using Extrema = ExtremaKernels<kLevel>;
template void Extrema::rank_row<true>(View<const float>, Index, float, std::uint8_t*);
template void Extrema::rank_row<true>(View<const double>, Index, double, std::uint8_t*);
template void Extrema::rank_row<false>(View<const float>, Index, float, std::uint8_t*);
template void Extrema::rank_row<false>(View<const double>, Index, double, std::uint8_t*);

}  // namespace striate
