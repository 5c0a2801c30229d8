#include "filters/bank/pool.hpp"
#include "runtime/buffer.hpp"
#include "runtime/simd.hpp"

namespace striate {
namespace {

STRIATE_INLINE Floats masked(Floats values, const std::uint8_t* mask, Index count) {
  std::uint8_t bytes[kLanes] = {};
  if (count >= kLanes) {
    std::memcpy(bytes, mask, kLanes);
  } else {
    std::memcpy(bytes, mask, count);
  }
  return xsimd::select(Floats::load_unaligned(bytes) != Floats(0.F), values, Floats(0.F));
}

STRIATE_INLINE float run_sum(const float* values, Index count) {
  Floats sum(0.F);
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) sum += load(values + i);
  float total = i > 0 ? lane_sum(sum) : 0;
  for (; i < count; ++i) total += values[i];
  return total;
}

STRIATE_INLINE float run_maximum(const float* values, Index count) {
  float maximum = 0;
  Index i = 0;
  if (count >= 2 * kLanes) {
    Floats wide(0.F);
    for (; i + kLanes <= count; i += kLanes) wide = xsimd::max(wide, load(values + i));
    float lanes[kLanes];
    store(lanes, wide);
    for (const float lane : lanes) maximum = lane > maximum ? lane : maximum;
  }
  for (; i < count; ++i) maximum = values[i] > maximum ? values[i] : maximum;
  return maximum;
}

template <bool moments>
void reduce_rows(View<const float> energy, View<const std::uint8_t> mask, Index cell, float* sums,
                 Totals* cells) {
  float* squares = sums + round_up(energy.columns, kLanes);
  float* maxima = squares + round_up(energy.columns, kLanes);
  for (Index x = 0; x < energy.columns; x += kLanes) {
    Floats sum(0.F);
    Floats square(0.F);
    Floats maximum(0.F);
    for (Index y = 0; y < energy.rows; ++y) {
      Floats value = load(energy.row(y) + x);
      if (mask.data) value = masked(value, mask.row(y) + x, energy.columns - x);
      sum += value;
      square += value * value;
      maximum = xsimd::max(maximum, value);
    }
    store(sums + x, sum);
    if constexpr (moments) {
      store(squares + x, square);
      store(maxima + x, maximum);
    }
  }
  for (Index x = 0; x < energy.columns; x += cell) {
    const Index count = energy.columns - x < cell ? energy.columns - x : cell;
    *cells++ = {run_sum(sums + x, count), moments ? run_sum(squares + x, count) : 0,
                moments ? run_maximum(maxima + x, count) : 0};
  }
}

}  // namespace

template <Simd level>
void PoolKernels<level>::reduce(View<const float> energy, View<const std::uint8_t> mask, Index cell,
                                bool moments, float* scratch, Totals* cells) {
  (moments ? reduce_rows<true> : reduce_rows<false>)(energy, mask, cell, scratch, cells);
}

template struct PoolKernels<kLevel>;

}  // namespace striate
