// Sinks that copy tiles into the caller's maps.
#pragma once

#include "runtime/dispatch.hpp"
#include "striate/spectrum.hpp"

namespace striate {

// With `uncached`, stores go straight to memory, which spares reading each line first.
template <Simd>
struct CopyKernels {
  static void copy(View<const float> from, View<float> to, bool uncached);
  static void interleave(View<const float> even, View<const float> odd, View<float> to,
                         bool uncached);
};

// Filter f goes to plane f. `T` is float, for the energy or else the even part, or complex.
template <class T>
class CopySink final : public Sink {
 public:
  // `total` is the number of values that the whole call writes.
  CopySink(Stack<T> out, Index total)
      : out_(out), uncached_(total * Index{sizeof(T)} > kCachedBytes) {}

  void take(const Tile& tile) override {
    constexpr Index kFloats = std::is_same_v<T, float> ? 1 : 2;
    const View<T> plane = out_[tile.filter];
    const View<float> to(reinterpret_cast<float*>(plane.row(tile.top)),
                         {tile.shape.rows, kFloats * tile.shape.columns}, kFloats * plane.stride);
    if (tile.energy.data == to.data) return;  // it was made in place
    dispatch<CopyKernels>([&](auto kernels) {
      if constexpr (kFloats == 2) {
        kernels.interleave(tile.even, tile.odd, to, uncached_);
      } else {
        kernels.copy(tile.energy.data ? tile.energy : tile.even, to, uncached_);
      }
    });
  }

  [[nodiscard]] View<float> energy_map(int filter) const override {
    if constexpr (std::is_same_v<T, float>) {
      if (!uncached_) return out_[filter];
    }
    return {};
  }

 private:
  static constexpr Index kCachedBytes = Index{6} << 20;
  Stack<T> out_;
  bool uncached_;
};

}  // namespace striate
