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

/// A deterministic cut of the single-linkage tree. Returns the number of clusters, and labels each
/// item from 0, in order of first appearance.
///
/// A subtree with k links of lengths h, which parts from the rest by a gap g, has the evidence
/// k ln(1 + g^d / sum(h^d)): minus the log of the chance of such a gap among uniformly scattered
/// items. The dimension d is estimated from nearest neighbours. The evidence is held to
/// 1 + (g - mean(h)) / std(h). Two subtrees stay apart if each is mostly made of ones with evidence
/// over 2.5 ln n + 3 / d, or if each has half of that. An item in no cluster joins its nearest
/// neighbour's. Items with no path between them never share one. Many small sets of items whose
/// links are a thousand times shorter than the others count as sets of exact copies.
///
/// `min_size` is the fewest items that can show evidence. 0 means 3; among fewer than 10 items,
/// pairs count too if that leaves no item outside a cluster.
STRIATE_API int minimax_clusters(View<const double> distances, std::span<int> labels,
                                 Index min_size = 0, const Execution& execution = {});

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
