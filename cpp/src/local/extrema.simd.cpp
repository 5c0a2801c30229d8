#include "local/extrema.hpp"

#include <limits>

#include "runtime/lanes.hpp"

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

// Some pixels' comparisons, one bit each. A column's top is the best of its three values.
struct Comparisons {
  Word top = 0;      // the pixel is at least the two others in its column, and the bound
  Word level = 0;    // it equals the best of those
  Word falling = 0;  // its column's top is at least the next one's
  Word rising = 0;   // it is at most the next one's

  STRIATE_INLINE void add(Comparisons more, Index skip, Index place) {
    top |= more.top >> skip << place;
    level |= more.level >> skip << place;
    falling |= more.falling >> skip << place;
    rising |= more.rising >> skip << place;
  }
};

// With `highest` false, all comparisons are reversed, and `bound` is a ceiling. Tops are compared
// with the next column only, since that bit, shifted, is the next column's look back.
template <bool highest, class T>
MarkedRow mark_row(Surroundings<T> rows, T bound, Word* bits) {
  using Batch = xsimd::batch<T, Arch>;
  constexpr Index kWidth = Batch::size;
  const Index last = rows.columns - 1;
  Batch zeros(T{0});  // NaN once any value is not finite
  const auto compare = [&](const auto& at, Index x, Index next) {
    const auto best = [](Batch a, Batch b) {
      return highest ? xsimd::max(a, b) : xsimd::min(a, b);
    };
    const auto reaches = [](Batch a, Batch b) { return lane_bits<T>(highest ? a >= b : a <= b); };
    const Batch value = at(rows.row + x);
    const Batch outer = best(at(rows.above + x), at(rows.below + x));
    const Batch own = best(value, outer);
    const Batch beside =
        best(at(rows.row + next), best(at(rows.above + next), at(rows.below + next)));
    zeros += value * Batch(T{0});
    return Comparisons{reaches(value, best(outer, Batch(bound))), lane_bits<T>(value == outer),
                       reaches(own, beside), reaches(beside, own)};
  };
  const auto vector = [](const T* from) { return Batch::load_unaligned(from); };
  const auto pixel = [](const T* from) { return Batch(*from); };

  Index marks = 0;
  Word ties = 0;
  Word rose = 1;
  Word fell = 0;
  for (Index first = 0; first <= last; first += 64) {
    Comparisons word;
    if (first + 64 <= last) {
      STRIATE_UNROLL
      for (Index i = 0; i < 64; i += kWidth)
        word.add(compare(vector, first + i, first + i + 1), 0, i);
    } else {
      Index x = first;
      for (; x + kWidth <= last; x += kWidth) word.add(compare(vector, x, x + 1), 0, x - first);
      if (last >= kWidth) {  // the last vector moves inward, so that no load leaves the row
        word.add(compare(vector, last - kWidth, last - kWidth + 1), x - (last - kWidth), x - first);
        x = last;
      }
      for (; x < last; ++x) word.add(compare(pixel, x, x + 1), kWidth - 1, x - first);
      Comparisons end = compare(pixel, last, last);
      end.rising = 0;
      word.add(end, kWidth - 1, last - first);
    }
    const Word marked = word.top & word.falling & (word.rising << 1 | rose);
    ties |= marked & (word.level | word.rising | word.falling << 1 | fell);
    rose = word.rising >> 63;
    fell = word.falling >> 63;
    bits[first >> 6] = marked;
    marks += count_bits(marked);
  }
  return {marks, ties != 0, lane_bits<T>(zeros == Batch(T{0})) == (Word{1} << kWidth) - 1};
}

}  // namespace

template <Simd level>
MarkedRow ExtremaKernels<level>::mark_highest(Surroundings<float> rows, float floor, Word* bits) {
  return mark_row<true>(rows, floor, bits);
}

template <Simd level>
MarkedRow ExtremaKernels<level>::mark_highest(Surroundings<double> rows, double floor, Word* bits) {
  return mark_row<true>(rows, floor, bits);
}

template <Simd level>
void ExtremaKernels<level>::mark_lowest(Surroundings<float> rows, Word* bits) {
  constexpr float kCeiling = std::numeric_limits<float>::max();
  mark_row<false>(rows, kCeiling, bits);
}

template <Simd level>
void ExtremaKernels<level>::mark_lowest(Surroundings<double> rows, Word* bits) {
  constexpr double kCeiling = std::numeric_limits<double>::max();
  mark_row<false>(rows, kCeiling, bits);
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
