// The patch of least range that has a given jet.
#pragma once

#include "gtt/icons/basis.hpp"

namespace striate {

// Writes an icon that has this jet's derivatives, to within rounding, at any level.
void least_range(const IconBasis& basis, const IconJet& jet, float* icon,
                 const Execution& execution);

}  // namespace striate
