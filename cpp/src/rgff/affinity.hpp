// How strongly two active filters belong to one source, for the standard cut.
#pragma once

#include "striate/rgff.hpp"

namespace striate::rgff {

// A symmetric matrix in the order of distances.filters: positive for one source, negative for two.
// `shares` are those filters' powers, and sum to 1.
std::vector<double> affinities(const Activity& activity, const FilterDistances& distances,
                               std::span<const double> shares, const Execution& execution);

}  // namespace striate::rgff
