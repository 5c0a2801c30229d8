#include "engine/pool.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

struct LaneTotals {
  Floats sum = Floats(0.F);
  Floats squares = Floats(0.F);
  Floats maximum = Floats(0.F);
};

// Over columns [first, last), in short runs, which keeps float32 sums accurate.
STRIATE_INLINE LaneTotals add_columns(const PoolJob& job, Index first, Index last) {
  LaneTotals all;
  for (Index x = first; x < last;) {
    LaneTotals run;
    for (const Index end = smaller(x + 64, last); x < end; ++x) {
      Floats value = load(job.energy + x * kLanes);
      if (job.mask) value *= Floats::load_unaligned(job.mask + x * kLanes);
      run.sum += value;
      run.squares += value * value;
      all.maximum = xsimd::max(all.maximum, value);
    }
    all.sum += run.sum;
    all.squares += run.squares;
  }
  return all;
}

// Over lanes [first, last).
template <bool moments>
STRIATE_INLINE Totals add_lanes(const LaneTotals& wide, Index first, Index last) {
  const auto inside = (lane_numbers() >= Floats(static_cast<float>(first))) &
                      (lane_numbers() < Floats(static_cast<float>(last)));
  Totals totals{lane_sum(xsimd::select(inside, wide.sum, Floats(0.F))), 0, 0};
  if constexpr (moments) {
    totals.squares = lane_sum(xsimd::select(inside, wide.squares, Floats(0.F)));
    float maxima[kLanes];
    store(maxima, wide.maximum);
    for (Index i = first; i < last; ++i) {
      totals.maximum = maxima[i] > totals.maximum ? maxima[i] : totals.maximum;
    }
  }
  return totals;
}

template <bool moments>
void reduce_strip(const PoolJob job) {
  for (Index column = 0, x = 0; x < job.shape.columns; x = job.rights[column++]) {
    const LaneTotals wide = add_columns(job, x, smaller(job.rights[column], job.shape.columns));
    for (Index row = 0, y = 0; y < job.shape.rows; ++row) {
      const Index end = smaller(job.bottoms[row] - job.top, job.shape.rows);
      job.totals(row, column) = add_lanes<moments>(wide, y, end);
      y = end;
    }
  }
}

}  // namespace

template <Simd level>
void PoolKernels<level>::reduce(const PoolJob& job) {
  (job.moments ? reduce_strip<true> : reduce_strip<false>)(job);
}

template struct PoolKernels<kLevel>;

}  // namespace striate
