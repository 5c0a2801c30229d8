// Inverting one axis, with a line in each lane. For *.simd.cpp files only.
#pragma once

#include "engine/axis.hpp"
#include "engine/complex_lanes.hpp"

namespace striate {
namespace {

STRIATE_INLINE void copy_element(const float* from, float* to) {
  store_element(to, load_element(from));
}

// Completes the bins: the one that stands for zero, and a Nyquist bin that has two halves.
STRIATE_INLINE void close_bins(const Axis& axis, float* bins) {
  store_element(bins + axis.negatives * kElement, zero());
  if (!axis.folds) return;
  float* high = bins + axis.band.high * kElement;
  store_element(high, load_element(high) + load_element(bins + axis.bin(axis.band.low) * kElement));
}

// From closed bins to the points of the axis's grid, with the copies that the taps need.
STRIATE_INLINE void invert(const Axis& axis, const float* bins, float* points) {
  const InverseGrid& grid = *axis.grid;
  const Index size = grid.fft.size;
  const Index lead = grid.lead();
  LaneFftKernels<kLevel>::run(grid.fft, bins, axis.gather.data(), points + lead * kElement);
  for (Index i = 0; i < grid.taps - 1; ++i) {
    float* const first = points + i * kElement;
    float* const second = first + size * kElement;
    copy_element(i < lead ? second : first, i < lead ? first : second);
  }
}

template <int kTaps, class Use>
STRIATE_INLINE void interpolate(const InverseGrid& grid, const float* points, Index first,
                                Index step, Index count, const Use& use) {
  const std::int32_t* starts = grid.starts.data() + first;
  const float* weights = grid.weights.data() + first * kTaps;
  for (Index i = 0; i < count;) {
    // Neighbouring samples have the same taps, which stay in registers.
    const std::int32_t start = starts[i * step];
    Complex taps[kTaps];
    STRIATE_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) {
      taps[tap] = load_element(points + (start + tap) * kElement);
    }
    do {
      const float* weight = weights + i * step * kTaps;
      Complex sum = taps[0] * Floats(weight[0]);
      STRIATE_UNROLL
      for (int tap = 1; tap < kTaps; ++tap) sum = sum + taps[tap] * Floats(weight[tap]);
      use(i++, sum);
    } while (i < count && starts[i * step] == start);
  }
}

// Calls use(i, z) with sample `first + i * step` of the period, for i in [0, count).
template <class Use>
STRIATE_INLINE void sample(const InverseGrid& grid, const float* points, Index first, Index step,
                           Index count, const Use& use) {
  if (grid.taps == kMostTaps) return interpolate<kMostTaps>(grid, points, first, step, count, use);
  if (grid.taps == kFewTaps) return interpolate<kFewTaps>(grid, points, first, step, count, use);
  for (Index i = 0; i < count; ++i) use(i, load_element(points + (first + i * step) * kElement));
}

// Undoes an axis's shift to zero, at samples `first`, `first + step`, ... Energy does not need it.
class Carrier {
 public:
  Carrier(const Axis& axis, Index first, Index step)
      : roots_(axis.side->roots.data()),
        turn_(2 * axis.side->period),
        phase_(wrap(axis.centre * (2 * first + (axis.side->mirrored ? 1 : 0)))),
        advance_(wrap(2 * axis.centre * step)) {}

  STRIATE_INLINE Complex next() {
    const Complex value = broadcast(roots_ + 2 * phase_);
    phase_ += advance_;
    phase_ -= phase_ >= turn_ ? turn_ : 0;
    return value;
  }

 private:
  [[nodiscard]] Index wrap(Index phase) const { return (phase % turn_ + turn_) % turn_; }

  const float* roots_;
  Index turn_;
  Index phase_;
  Index advance_;
};

// Turns `rows` elements, one for each row of a block of columns, into that block's bins of a strip.
STRIATE_INLINE void store_block(float* block, Index rows, float* bins) {
  for (Index i = rows; i < kLanes; ++i) store_element(block + i * kElement, zero());
  transpose(block, kElement, bins, kElement);
  transpose(block + kLanes, kElement, bins + kLanes, kElement);
}

}  // namespace
}  // namespace striate
