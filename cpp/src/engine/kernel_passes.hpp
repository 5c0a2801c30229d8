// Step 1 of plan.hpp for filters that are given as kernels.
//
// Their gains are complex, so the cosine transform does not serve. Instead the image is padded by
// the kernels' reach, as the boundary says, and filtered periodically at a smooth size.
#pragma once

#include "engine/plan.hpp"

namespace striate {

// The size of the padded image.
Shape padded_shape(const FilterSet& filters);

// One pass for each complex kernel, and for each two real ones.
void add_kernel_passes(BankPlan::Tables& plan, const Execution& execution);

}  // namespace striate
