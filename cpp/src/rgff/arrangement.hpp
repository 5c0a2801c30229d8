// Whether an image's things hide one another or add up.
#pragma once

#include "rgff/cells.hpp"

namespace striate::rgff {

// `regions` has a row for each region, with its share of each cell.
bool hide_one_another(const Matrix& regions, const CellMeans& means, const LogGaborBank& bank);

}  // namespace striate::rgff
