// Small dense factorisations. Eigen's take long to compile, so they are instantiated here, once.
#pragma once

#include "striate/view.hpp"

namespace striate {

// Replaces a covariance C = L L' by the inverse of L, which is lower triangular and whitens it.
void invert_cholesky(View<float> covariance);

// Replaces each row b of `sides` by the x for which `matrix` x = b. The matrix is symmetric and
// positive semidefinite.
void solve_symmetric(View<const double> matrix, View<double> sides);

}  // namespace striate
