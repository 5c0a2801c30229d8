#include "gtt/patch_kernels.hpp"
#include "runtime/simd.hpp"

namespace striate {

// In three loops that compilers vectorise, but for the middle one, which fetches pairs of pixels.
template <Simd level>
void PatchKernels<level>::read(const PatchFrame& frame, const float* u, const float* v, Index count,
                               float* out) {
  constexpr Index kRun = 256;
  const PatchFrame f = frame;
  alignas(64) std::int32_t places[kRun];
  alignas(64) float across[kRun];
  alignas(64) float down[kRun];
  alignas(64) float upper[2 * kRun];
  alignas(64) float lower[2 * kRun];
  for (Index first = 0; first < count; first += kRun) {
    const Index run = count - first < kRun ? count - first : kRun;
    for (Index i = 0; i < run; ++i) {
      const float x = f.x + u[first + i] * f.ux + v[first + i] * f.vx;
      const float y = f.y + u[first + i] * f.uy + v[first + i] * f.vy;
      const auto column = static_cast<std::int32_t>(x);
      const auto row = static_cast<std::int32_t>(y);
      across[i] = x - static_cast<float>(column);
      down[i] = y - static_cast<float>(row);
      places[i] = row * f.stride + column;
    }
    for (Index i = 0; i < run; ++i) {
      std::memcpy(upper + 2 * i, f.corner + places[i], 2 * sizeof(float));
      std::memcpy(lower + 2 * i, f.corner + places[i] + f.stride, 2 * sizeof(float));
    }
    for (Index i = 0; i < run; ++i) {
      const float top = upper[2 * i] - f.level + across[i] * (upper[2 * i + 1] - upper[2 * i]);
      const float bottom = lower[2 * i] - f.level + across[i] * (lower[2 * i + 1] - lower[2 * i]);
      out[first + i] = top + down[i] * (bottom - top);
    }
  }
}

template struct PatchKernels<kLevel>;

}  // namespace striate
