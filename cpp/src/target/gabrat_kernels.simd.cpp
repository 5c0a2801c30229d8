#include "target/gabrat_kernels.hpp"

#include "runtime/simd.hpp"

namespace striate::target {

template <Simd simd>
ResponsePair GabRatKernels<simd>::respond(View<const float> patch, float level, const float* first,
                                          const float* second) {
  Floats sums[2] = {Floats(0.F), Floats(0.F)};
  for (Index y = 0, tap = 0; y < patch.rows; ++y) {
    Floats row[2] = {Floats(0.F), Floats(0.F)};  // so that rows need not wait for one another
    for (Index x = 0; x < patch.columns; x += kLanes, tap += kLanes) {
      const Floats values = load(patch.data + y * patch.stride + x) - Floats(level);
      row[0] += values * load(first + tap);
      row[1] += values * load(second + tap);
    }
    sums[0] += row[0];
    sums[1] += row[1];
  }
  const auto size = [](float sum) { return sum < 0 ? -sum : sum; };
  return {size(lane_sum(sums[0])), size(lane_sum(sums[1]))};
}

template struct GabRatKernels<kLevel>;

}  // namespace striate::target
