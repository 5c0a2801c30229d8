// The loops of separable filtering, of which every blur and every jet is made.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate {

// Scratch rows hold whole blocks of this many floats: two vectors at the widest SIMD level.
inline constexpr Index kRowBlock = 32;

// Four weighted sums of the same rows:
//
//   out[k] = offsets[k] + gain * (keep * reference + sum_j weights[j][k] (rows[j] - reference))
//
// `keep` stands for the sum of the weights, 1 or 0. Working on differences makes that sum exact,
// so a constant neighbourhood has a derivative of exactly zero, whatever its level.
struct RowMix {
  static constexpr int kOutputs = 4;

  const float* const* rows = nullptr;
  Index count = 0;
  const float* reference = nullptr;
  const float* weights = nullptr;  // kOutputs for each row
  float keep = 0;
  float gain = 1;
  float offsets[kOutputs] = {};
  float* out[kOutputs] = {};  // Exactly `width` floats of each are written; none is a row.
  Index first = 0;            // The column of the rows that goes to the start of the outputs.
  Index width = 0;
};

// Where a filter's rows go, each value as offset + gain * value. Without `first` they are dropped.
struct OutputRows {
  float* first = nullptr;
  Index stride = 0;
  float gain = 1;
  float offset = 0;
};

// The filters of `filter_row`, applied down the columns instead. Derivatives of equal rows are
// exactly zero, but their blur is right only to rounding.
struct ColumnFilters {
  const float* const* rows = nullptr;  // shape.rows + 2 * radius, readable in whole vectors
  Index first = 0;                     // The column of the rows that starts the outputs.
  Shape shape;                         // Exactly this much of each output is written.
  const float* taps = nullptr;         // The centre of the first filter.
  Index tap_stride = 0;                // From there to the centre of the next.
  Index radius = 0;
  int order = 1;                    // At least 1: a blur alone is quicker as a RowMix.
  const OutputRows* out = nullptr;  // one for each filter
};

template <Simd>
struct ConvolveKernels {
  static void mix_rows(const RowMix& mix);

  // Applies the filters 0..order, each of 2 * radius + 1 `taps` and even or odd in turn, along a
  // row. Works on whole blocks, and reads `radius` values beyond them on each side.
  static void filter_row(const float* row, Index width, const float* taps, Index radius, int order,
                         float* const* out);

  static void filter_columns(const ColumnFilters& filters);

  // out[i] = sum_j taps[j] * row[i * step + j], for `length` taps in whole blocks.
  static void decimate_row(const float* row, Index step, const float* taps, Index length,
                           float* out, Index count);
};

}  // namespace striate
