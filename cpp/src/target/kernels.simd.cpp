#include "target/kernels.hpp"

#include "runtime/simd.hpp"

namespace striate::target {

template <Simd level>
void Kernels<level>::add_shares(const Role* roles, float weight, Index count, float* sums) {
  const auto add = [=](Role role, bool equal, float* __restrict row) {
    for (Index i = 0; i < count; ++i) row[i] += (roles[i] == role) == equal ? weight : 0.0F;
  };
  add(Role::target, true, sums);
  add(Role::surround, true, sums + count);
  add(Role::ignored, true, sums + 2 * count);
  add(Role::ignored, false, sums + 3 * count);
}

template <Simd level>
void Kernels<level>::add_seen(const float* values, const Role* roles, float weight, Index count,
                              float* __restrict sums) {
  for (Index i = 0; i < count; ++i) {
    const auto seen = static_cast<float>(static_cast<int>(roles[i] != Role::ignored));
    sums[i] += seen * weight * values[i];
  }
}

template <Simd level>
void Kernels<level>::logarithm(float* values, float offset, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    const Floats sum = load_first(values + i, count - i) + Floats(offset);
    store_first(values + i, xsimd::log(sum), count - i);
  }
}

template <Simd level>
float Kernels<level>::density(const PointSet& points, const float* place) {
  Floats sum(0.0F);
  for (Index i = 0; i < points.count; i += kLanes) {
    Floats spread(1.0F);
    STRIATE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Floats offset = load(points.axes[axis] + i) - Floats(place[axis]);
      spread += offset * offset;
    }
    sum += load(points.weights + i) / (spread * spread);
  }
  return lane_sum(sum);
}

template <Simd level>
float Kernels<level>::dot(const float* a, const float* b, Index count) {
  Floats sum(0.0F);
  for (Index i = 0; i < count; i += kLanes) sum += load(a + i) * load(b + i);
  return lane_sum(sum);
}

template struct Kernels<kLevel>;

}  // namespace striate::target
