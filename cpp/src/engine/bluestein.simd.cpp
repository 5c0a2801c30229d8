#include "engine/bluestein.hpp"
#include "engine/complex_lanes.hpp"

namespace striate {

template <Simd level>
void BluesteinKernels<level>::run(const Bluestein& plan, const float* in,
                                  const std::int32_t* gather, float* work, float* out) {
  const float* chirp = plan.chirp.data();
  const float* kernel = plan.kernel.data();
  const auto multiply = [](const float* from, const float* factor, float* to) {
    store_element(to, load_element(from) * broadcast(factor));
  };
  for (Index n = 0; n < plan.length; ++n) {
    multiply(in + gather[n] * kElement, chirp + 2 * n, work + n * kElement);
  }
  store_element(work + plan.length * kElement, zero());

  LaneFftKernels<level>::run(plan.fft, work, plan.padded.data(), out);
  for (Index k = 0; k < plan.fft.size; ++k) {
    multiply(out + k * kElement, kernel + 2 * k, out + k * kElement);
  }
  LaneFftKernels<level>::run(plan.fft, out, plan.reversed.data(), work);

  for (Index k = 0; k < plan.length; ++k) {
    multiply(work + k * kElement, chirp + 2 * k, out + k * kElement);
  }
}

template struct BluesteinKernels<kLevel>;

}  // namespace striate
