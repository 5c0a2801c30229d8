// What the samplers of profiles and of patches share.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/scratch.hpp"

namespace striate {

// A matrix in the top left of a larger one of zeros, as the kernels read it.
inline Buffer<float> padded(View<const float> matrix, Shape shape) {
  Buffer<float> values(shape.size());
  std::fill_n(values.data(), shape.size(), 0.0F);
  for (Index i = 0; i < matrix.rows; ++i) {
    std::copy_n(matrix.row(i), matrix.columns, &values[i * shape.columns]);
  }
  return values;
}

// Shares `count` draws among the levels, from their cumulative areas. Returns where each starts.
inline std::vector<Index> share_draws(const std::vector<double>& areas, Index count) {
  std::vector<Index> starts;
  starts.reserve(areas.size());
  for (const double area : areas) {
    starts.push_back(std::llround(area / areas.back() * static_cast<double>(count)));
  }
  return starts;
}

// Replaces each item's bin, if it is not negative, by a row of the outputs. Returns where the bins
// start.
template <class Item>
std::vector<Index> assign_rows(std::span<Item> items, Index bins) {
  std::vector<Index> starts(bins + 1, 0);
  for (const Item& item : items) {
    if (item.row >= 0) ++starts[item.row + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> next = starts;
  for (Item& item : items) {
    if (item.row >= 0) item.row = next[item.row]++;
  }
  return starts;
}

}  // namespace striate
