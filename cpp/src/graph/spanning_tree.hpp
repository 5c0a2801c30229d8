// What the minimax paths and cuts share.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "striate/minimax.hpp"

namespace striate {

inline constexpr double kFar = std::numeric_limits<double>::infinity();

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

// Renumbers labels from 0 in order of first appearance, and returns their count.
int renumber(std::span<int> labels);

}  // namespace striate
