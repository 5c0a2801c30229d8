// RGFF's SIMD loops.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

namespace striate::rgff {

struct RowSummary {
  float largest;
  float squares;
};

// One feature of two filters, at the same points.
struct FeaturePair {
  const float* first;
  const float* second;
  bool phase;  // differences fold into [0, pi / 2] (equation 8)
  float weight;
};

// The pixels `first` to `last` that one of some equal cells touches, and the parts of the two at
// its ends that lie outside it.
struct CellSpan {
  Index first;
  Index last;
  float before;
  float after;
};

// One row of each layer: its presence, and the pattern that is being summed.
struct LayerRows {
  const float* weights;  // each layer's signature at this filter
  View<const float> presence;
  View<float> patterns;
};

template <Simd>
struct Kernels {
  static RowSummary copy(const float* from, Index count, float* to);
  static void add(const float* from, Index count, float* to);
  // to = values / (offset + totals), or 0 where both vanish.
  static void share(const float* values, const float* totals, float offset, Index count, float* to);
  static void arctangent(float* values, Index count);

  // These take the views of a Matrix, whose rows are padded with zeros.
  static void product(View<const float> left, View<const float> right, View<float> out);
  static void row_products(View<const float> left, View<const float> right, View<float> out);
  // Replaces each column by its exponentials, over their sum.
  static void soft_maximum(View<float> values);

  // For a tile by column, writes the summed squares in each cell to one vector of a row of `sums`.
  static void pool_squares(View<const float> columns, const CellSpan* cells, View<float> sums);
  // Adds to each layer's pattern its share of gain * even.
  static void deal_response(const float* even, float gain, const LayerRows& layers);

  static float largest_difference(FeaturePair pair, Index count);
  // The sum over points of (sum over pairs of weight * difference) ^ exponent.
  static double pool(const FeaturePair* pairs, int pair_count, Index count, double exponent);
};

}  // namespace striate::rgff
