// What the minimax paths and cuts share.
#pragma once

#include <span>
#include <vector>

#include "runtime/dispatch.hpp"
#include "striate/minimax.hpp"

namespace striate {

void require_distances(View<const double> distances, const Execution& execution);

// Items as Prim's algorithm reaches them, and the length of the step that reached each. The minimax
// cost between positions i < j is the longest of steps i + 1 to j.
struct PrimOrder {
  std::vector<Index> items;
  std::vector<double> steps;
};

// Over the items that `labels` has as negative, or over all if it is empty.
PrimOrder prim_order(View<const double> distances, Index start, std::span<const int> labels,
                     const Execution& execution);

// Gives each item with a negative label that of its nearest labelled item, the nearest first.
void attach_strays(View<const double> distances, std::span<int> labels, const Execution& execution);

// Renumbers labels from 0 in order of first appearance, and returns their count.
int renumber(std::span<int> labels);

template <Simd>
struct TreeKernels {
  // Lowers each key to its entry of `row`, and returns the first smallest. NaN marks a finished
  // key.
  static Index relax(const double* row, Index count, double* keys);
};

}  // namespace striate
