#include "gtt/leaves.hpp"

#include <cmath>

#include "runtime/quick_math.hpp"

namespace striate {

template <Simd level>
void LeafKernels<level>::draw(const Leaf& leaf, Index top, Index bottom, View<float> scene) {
  constexpr Index kRun = 64;
  const Leaf own = leaf;
  const auto width = static_cast<double>(scene.columns);
  const auto place = [=](double edge) {
    return static_cast<std::int32_t>(edge < 0 ? 0 : edge > width ? width : edge);
  };
  const Floats grey(static_cast<float>(own.grey));
  for (; top < bottom; top += kRun) {
    const auto rows = static_cast<std::int32_t>(smaller(kRun, bottom - top));
    std::int32_t lefts[kRun];
    std::int32_t rights[kRun];
    for (std::int32_t i = 0; i < rows; ++i) {
      const double down = static_cast<double>(top) + i - own.y;
      const double half = std::sqrt(std::fabs(own.radius * own.radius - down * down));
      lefts[i] = place(own.x - half + 1);
      rights[i] = place(own.x + half + 1);
    }
    for (Index i = 0; i < rows; ++i) {
      float* row = scene.data + (top + i) * scene.stride;
      const Index last = rights[i] - kLanes;
      if (last < lefts[i]) {
        for (Index x = lefts[i]; x < rights[i]; ++x) row[x] = static_cast<float>(own.grey);
        continue;
      }
      for (Index x = lefts[i]; x < last; x += kLanes) store(row + x, grey);
      store(row + last, grey);
    }
  }
}

// By Box and Muller's method.
template <Simd level>
void LeafKernels<level>::add_noise(const std::uint64_t* bits, float deviation, Index count,
                                   float* values) {
  float heights[kNoiseRun];
  float angles[kNoiseRun];
  for (Index i = 0; i < count; ++i) {
    heights[i] = static_cast<float>(static_cast<std::int32_t>(bits[i] >> 34U) + 1) * 0x1p-30F;
    angles[i] =
        static_cast<float>(static_cast<std::int32_t>(bits[i] & 0xFFFFFFU)) * 0x1p-24F - 0.5F;
  }
  for_vectors(count, [&](Index i, auto lanes) {
    const Floats radius = xsimd::sqrt(xsimd::log(load_first(heights + i, lanes)) * -2.0F);
    const Floats angle = load_first(angles + i, lanes) * kPi;  // a sine over half a turn serves
    const Floats size = near_cosine(kPi / 2 - xsimd::abs(angle)) * radius * deviation;
    float* at = values + i;
    store_first(at, load_first(at, lanes) + xsimd::select(angle < Floats(0.F), -size, size), lanes);
  });
}

template struct LeafKernels<kLevel>;

}  // namespace striate
