// Written by tools/fit_distinctness.py.
#pragma once

#include "striate/target.hpp"

namespace striate::target {

inline constexpr DistinctnessModel kDefaultModel{
    .weights = {1.212, 0.149, -1.246, -2.000, 0.600, -0.149, 0.105, 1.000, -1.623},
    .typical = {3.195, 0.264, 1.831, 0.245, 0.774, -2.238, -0.006, -0.045, 0.000},
    .offset = 0.368,
};

}  // namespace striate::target
