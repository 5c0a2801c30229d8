#include "image/blend.hpp"

#include "runtime/simd.hpp"

namespace striate {

// Every pixel takes the same instructions, so a flat region stays exactly flat.
template <Simd level>
void BlendKernels<level>::blend(const float* const* rows, const float* taps, Index count,
                                Index length, float* out) {
  constexpr Index kTogether = 4;
  const auto add_up = [&](const auto& place, Index lanes) {
    Floats sums[kTogether];
    for (Floats& sum : sums) sum = Floats(0.0F);
    for (Index k = 0; k < count; ++k) {
      STRIATE_UNROLL
      for (Index v = 0; v < kTogether; ++v) {
        sums[v] = xsimd::fma(load_first(rows[k] + place(v), lanes), Floats(taps[k]), sums[v]);
      }
    }
    for (Index v = 0; v < kTogether; ++v) store_first(out + place(v), sums[v], lanes);
  };
  if (length < kLanes) return add_up([](Index) { return 0; }, length);
  for (Index first = 0, last = length - kLanes; first < length; first += kTogether * kLanes) {
    // The last vectors move inward, and repeat some pixels.
    add_up([=](Index v) { return first + v * kLanes < last ? first + v * kLanes : last; }, kLanes);
  }
}

template struct BlendKernels<kLevel>;

}  // namespace striate
