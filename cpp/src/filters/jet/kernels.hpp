#pragma once

#include "image/convolve.hpp"

namespace striate {
template <Simd level>
using JetKernels = ConvolveKernels<level>;
}
