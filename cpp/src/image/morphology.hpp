// Making and reshaping masks. A blob is a set of pixels that are joined by their sides.
#pragma once

#include <cstdint>

#include "image/plane.hpp"
#include "striate/execution.hpp"
#include "striate/region.hpp"

namespace striate {

// A mask that owns its memory. Its values are 0 and 1.
using Marks = Plane<std::uint8_t>;

Marks marks_above(const Plane<float>& values, float threshold);

// Sets every pixel within `reach` of a set one, in rows and in columns: dilation by a square.
void dilate(Marks& marks, Index reach);

// Closes gaps up to 2 * reach wide: dilation, and then erosion, by a diamond. The marks must have a
// clear border that is `reach` wide.
void close_gaps(Marks& marks, Index reach, const Execution& execution);

struct Blobs {
  Plane<std::int32_t> labels;  // from 1, in reading order; 0 for the pixels of no blob
  List<Index> areas;           // by label; areas[0] is 0
};

// The blobs of the pixels that have this value.
Blobs find_blobs(const Marks& marks, std::uint8_t value, const Execution& execution);

// Sets the clear pixels that marks enclose. The marks must have a clear border.
void fill_holes(Marks& marks, const Execution& execution);

// Clears each blob that has no more than `share` of the largest one's area.
void drop_specks(Marks& marks, double share, const Execution& execution);

}  // namespace striate
