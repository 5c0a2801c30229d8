// Written by tools/fit_distinctness.py.
#pragma once

#include "striate/target.hpp"

namespace striate::target {

inline constexpr DistinctnessModel kButterflyModel{
    .weights = {1.4611, 0.4342, -1.3954, -0.0767, 0.4653},
    .typical = {3.1183, 0.2568, 1.7952, 0.2757, 0.9199},
    .offset = 0.2625,
};

}  // namespace striate::target
