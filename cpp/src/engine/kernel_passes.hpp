// Step 1 of plan.hpp for filters that are given as kernels.
//
// Their gains are complex, so the cosine transform does not serve. Instead the image is padded by
// the kernels' reach, as the boundary says, and filtered periodically at a smooth size.
//
// Small kernels are quicker without any transform. The spectrum then holds the padded image itself,
// and convolve_rows stands in for steps 5 to 7.
#pragma once

#include "engine/synthesis.hpp"

namespace striate {

// Whether the kernels are small enough to apply directly.
bool suits_direct(const FilterSet& filters);

// The size of the padded image.
Shape padded_shape(const FilterSet& filters);

// One pass for each complex kernel, and for each two real ones.
void add_kernel_passes(BankPlan::Tables& plan, const Execution& execution);

// Convolves the rows of the tile at `top`, into the first ring's even and odd rows.
void convolve_rows(const SynthesisJob& job, const SynthesisScratch& scratch, Index top);

}  // namespace striate
