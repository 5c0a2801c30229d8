/// \file
/// Minimax paths, and clusters cut from them (Garcia et al., "Visual distinctness determined by
/// partially invariant features", section 5.1 and the appendix).
///
/// `distances` is square, symmetric and non-negative with a zero diagonal, each to within 1e-6 of
/// its largest finite entry. Infinity means "no link". Time is O(n^2) unless stated.
#pragma once

#include <cstdint>
#include <span>

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

inline constexpr Index kMaxMinimaxItems = Index{1} << 16;
inline constexpr Index kMaxSeededItems = 1024;

/// For each pair, the least over all paths of the path's longest step (equations 17-19).
/// These are the merge heights of single linkage. `out` must not overlap `distances`.
STRIATE_API void minimax_distances(View<const double> distances, View<double> out,
                                   const Execution& execution = {});

struct GapCut {
  /// How many times its members' mean linking distance a cluster must lie from the rest.
  double gap = 2;
  /// The fewest items in a cluster. 0 means 1 + sqrt(n) / 2, rounded down, and at least 2.
  Index min_size = 0;
};

/// A deterministic cut of the single-linkage tree. Returns the number of clusters, and labels each
/// item from 0, in order of first appearance.
///
/// A branch that parts from the rest at height b, and whose members join it at heights h, is worth
/// sum(1 - gap h / b) - 1. The disjoint branches of greatest total worth are the clusters. Branches
/// of no worth together form one more, and each item in no branch joins its nearest neighbour's.
STRIATE_API int minimax_clusters(View<const double> distances, std::span<int> labels,
                                 GapCut cut = {}, const Execution& execution = {});

/// The paper's cut, labelled in the same way. From a random item, it sorts the minimax costs to
/// all others, takes those up to their first_rise as a cluster, and repeats on what is left.
STRIATE_API int seeded_clusters(View<const double> distances, std::span<int> labels,
                                std::uint64_t seed, const Execution& execution = {});

/// The appendix's scale for sorted costs: of 1, 1.5, ... n / 2, the first at which their
/// correlation with the next smoothing has a local minimum; 1 if there is none.
STRIATE_API double natural_scale(std::span<const double> costs);

/// The index of the last sorted cost before their first rise: where the second derivative at
/// `scale` first turns from positive to negative. The last index if it never does.
STRIATE_API Index first_rise(std::span<const double> costs, double scale);

}  // namespace striate
