// Tidying a mask. Pixels are neighbours if they share a side.
#pragma once

#include "striate/execution.hpp"
#include "target/grids.hpp"

namespace striate::target {

// The clear border that `marks` must have for these.
inline constexpr Index kBlobMargin = 2;

// Closes gaps up to twice the margin wide, and fills what is then enclosed.
void close_gaps(Marks& marks, const Execution& execution);

// Clears each connected piece that has no more than `share` of the largest one's area.
void drop_specks(Marks& marks, double share, const Execution& execution);

}  // namespace striate::target
