/// \file
/// The simplest square patches that have a given 2-D jet: the icons of Griffin's figure 2.
///
/// `filters` has a row for each derivative from 0 to the jet's order (at most 4), as long as a
/// patch is wide. The first row sums to 1 and the others to 0. A patch's jet is its products with
/// filters[i](x) * filters[j](y), for i + j up to the order. Each function replaces every patch by
/// another with the same jet.
#pragma once

#include "striate/api.hpp"
#include "striate/execution.hpp"
#include "striate/view.hpp"

namespace striate {

/// Minimises the largest value less the smallest, to within 1e-5 of the optimum.
STRIATE_API void minimise_range(View<const double> filters, Stack<float> patches,
                                const Execution& execution = {});

/// Minimises the sum over pixels of sqrt(dx^2 + dy^2), with forward differences that are zero at
/// the last row and column. From a smooth patch, it usually comes within 0.1% of the optimum.
/// Rounding moves the jet by up to about 1e-4 of its size.
STRIATE_API void minimise_total_variation(View<const double> filters, Stack<float> patches,
                                          const Execution& execution = {});

}  // namespace striate
