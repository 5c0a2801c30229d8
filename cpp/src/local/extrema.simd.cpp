#include "local/extrema.hpp"

#include <limits>

#include "runtime/lanes.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// One bit per lane.
template <class T>
STRIATE_INLINE Word lane_bits(xsimd::batch_bool<T, Arch> chosen) {
#if XSIMD_VERSION_MAJOR >= 9
  return chosen.mask();
#elif STRIATE_LEVEL_LANES == 16
  return chosen.data;
#elif STRIATE_LEVEL_LANES == 8
  if constexpr (sizeof(T) == 4) {
    return static_cast<Word>(_mm256_movemask_ps(chosen));
  } else {
    return static_cast<Word>(_mm256_movemask_pd(chosen));
  }
#else
  using Batch = xsimd::batch<T, Arch>;
  static constexpr T kPowers[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  const T sum = xsimd::hadd(xsimd::select(chosen, Batch::load_unaligned(kPowers), Batch(T{0})));
  return static_cast<Word>(static_cast<int>(sum));
#endif
}

// Compilers know this as one instruction. std::popcount could be shared with other levels.
STRIATE_INLINE Index count_bits(Word bits) {
  Index count = 0;
  for (; bits != 0; bits &= bits - 1) ++count;
  return count;
}

// With `highest` false, all comparisons are reversed, and `bound` is a ceiling.
template <bool highest, class T>
class BandMarker {
 public:
  static MarkedBand mark(View<const T> values, Index top, T bound, View<Word> bits) {
    // At the top and bottom, the one neighbouring row stands on both sides.
    const T* rows[kRows];
    for (Index i = 0, last = values.rows - 1; i < kRows; ++i) {
      const Index y = top + i - 1;
      const Index inside = y < 0 ? 1 : y > last ? 2 * last - y : y;
      rows[i] = values.data + smaller(inside < 0 ? 0 : inside, last) * values.stride;
    }
    for (Index y = 0; y < kBandRows; ++y) {
      for (Index word = 0; word < bits.columns; ++word) bits.data[y * bits.stride + word] = 0;
    }

    // The first and last vectors are read from padded copies, so that no load leaves a row.
    BandMarker marker(bound, bits);
    const Index columns = values.columns;
    const Index end = (columns - 1) / kWidth * kWidth;
    T edges[2][kRows][3 * kWidth];
    for (Index i = 0; i < kRows; ++i) pad(rows[i], columns, edges[0][i], edges[1][i]);
    for (Index x = kWidth; x < end; x += kWidth) {
      marker.strip([&](Index i) { return rows[i] + x; }, 0, x);
    }
    marker.strip([&](Index i) { return edges[0][i] + kWidth; }, 0, 0);
    if (end > 0) {
      marker.strip([&](Index i) { return edges[1][i] + kWidth; }, end + kWidth - columns, end);
    }

    Index marks = 0;
    for (Index y = 0; y < kBandRows; ++y) {
      Word* row = bits.data + y * bits.stride;
      if (columns < kWidth) row[0] &= (Word{1} << columns) - 1;
      for (Index word = 0; word < bits.columns; ++word) {
        if (top + y >= values.rows) row[word] = 0;
        marks += count_bits(row[word]);
      }
    }
    return {marks, marker.ties_ != 0, xsimd::all(marker.zeros_ == Batch(T{0}))};
  }

 private:
  using Batch = xsimd::batch<T, Arch>;
  static constexpr Index kWidth = Batch::size;
  static constexpr Index kRows = kBandRows + 2;
  static constexpr T kOutside = (highest ? -1 : 1) * std::numeric_limits<T>::max();

  BandMarker(T bound, View<Word> bits) : bound_(bound), bits_(bits) {}

  static STRIATE_INLINE Batch at(const T* from) { return Batch::load_unaligned(from); }
  static STRIATE_INLINE Batch best(Batch a, Batch b) {
    return highest ? xsimd::max(a, b) : xsimd::min(a, b);
  }

  // Puts the row's first and last vector, with their neighbours, at kWidth in `first` and `last`.
  static STRIATE_INLINE void pad(const T* row, Index columns, T* first, T* last) {
    first[kWidth - 1] = last[2 * kWidth] = kOutside;
    if (columns <= kWidth) {
      for (Index x = 0; x <= kWidth; ++x) first[kWidth + x] = x < columns ? row[x] : kOutside;
      return;
    }
    at(row).store_unaligned(first + kWidth);
    first[2 * kWidth] = row[kWidth];
    at(row + columns - kWidth).store_unaligned(last + kWidth);
    last[kWidth - 1] = row[columns - kWidth - 1];
  }

  // One vector of each row, less its first `skip` lanes, gives the bits from column x on.
  template <class Row>
  STRIATE_INLINE void strip(const Row& row, Index skip, Index x) {
    Word* word = bits_.data + (x >> 6);
    Batch above = best(at(row(0)), best(at(row(0) - 1), at(row(0) + 1)));
    Batch value = at(row(1));
    Batch sides = best(at(row(1) - 1), at(row(1) + 1));
    Batch zeros(T{0});
    STRIATE_UNROLL
    for (Index i = 2; i < kRows; ++i, word += bits_.stride) {
      const Batch next = at(row(i));
      const Batch next_sides = best(at(row(i) - 1), at(row(i) + 1));
      const Batch rival = best(best(above, sides), best(best(next, next_sides), bound_));
      *word |= lane_bits<T>(highest ? value >= rival : value <= rival) >> skip << (x & 63);
      ties_ |= lane_bits<T>(value == rival);
      zeros += value * Batch(T{0});
      above = best(value, sides);
      value = next;
      sides = next_sides;
    }
    zeros_ += zeros;
  }

  Batch bound_;
  Batch zeros_ = Batch(T{0});  // NaN once any value is not finite
  View<Word> bits_;
  Word ties_ = 0;
};

}  // namespace

template <Simd level>
MarkedBand ExtremaKernels<level>::mark_highest(View<const float> values, Index top, float floor,
                                               View<Word> bits) {
  return BandMarker<true, float>::mark(values, top, floor, bits);
}

template <Simd level>
MarkedBand ExtremaKernels<level>::mark_highest(View<const double> values, Index top, double floor,
                                               View<Word> bits) {
  return BandMarker<true, double>::mark(values, top, floor, bits);
}

template <Simd level>
void ExtremaKernels<level>::mark_lowest(View<const float> values, Index top, View<Word> bits) {
  constexpr float kCeiling = std::numeric_limits<float>::max();
  BandMarker<false, float>::mark(values, top, kCeiling, bits);
}

template <Simd level>
void ExtremaKernels<level>::mark_lowest(View<const double> values, Index top, View<Word> bits) {
  constexpr double kCeiling = std::numeric_limits<double>::max();
  BandMarker<false, double>::mark(values, top, kCeiling, bits);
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
  constexpr auto kWidth = static_cast<std::int32_t>(kLanes);
  Ints least = xsimd::min(squares_from(-kWidth), squares_from(0));
  for (std::int32_t reach = kWidth; reach < kLongestLeg && (reach <= left || reach <= right) &&
                                    !xsimd::any(least <= Ints(reach * reach));
       reach += kWidth) {
    if (reach <= left) least = xsimd::min(least, squares_from(-reach - kWidth));
    if (reach <= right) least = xsimd::min(least, squares_from(reach));
  }
  std::int32_t values[kLanes];
  least.store_unaligned(values);
  std::int32_t result = kLongestLeg * kLongestLeg;
  for (const std::int32_t value : values) result = value < result ? value : result;
  return result;
}

template struct ExtremaKernels<kLevel>;

}  // namespace striate
