#include "image/row_kernels.hpp"

#include "runtime/index.hpp"
#include "runtime/lanes.hpp"

namespace striate {

template <Simd level>
void RowKernels<level>::add_scaled(const float* values, float weight, Index count,
                                   float* __restrict sums) {
  for (Index i = 0; i < count; ++i) sums[i] += weight * values[i];
}

// The rows are transposed so that each lane holds one of them. Every tap is then one vector load.
template <Simd level>
void RowKernels<level>::resample_rows(const Footprints& across, View<const float> from,
                                      float* scratch, View<float> to) {
  for (Index top = 0; top < kMaxLanes; top += kLanes) {
    for (Index x = 0; x < from.columns; x += kLanes) {
      transpose(from.data + top * from.stride + x, from.stride, scratch + x * kLanes, kLanes);
    }
    for (Index left = 0; left < across.count; left += kLanes) {
      float block[kLanes * kLanes];
      for (Index i = 0; i < kLanes; ++i) {
        Floats sum(0.0F);
        for (Index k = 0; k < across.taps && left + i < across.count; ++k) {
          sum += load(scratch + (across.first[left + i] + k) * kLanes) *
                 across.weights[(left + i) * across.taps + k];
        }
        store(block + i * kLanes, sum);
      }
      transpose(block, kLanes, to.data + top * to.stride + left, to.stride);
    }
  }
}

template <Simd level>
float RowKernels<level>::dot(const float* a, const float* b, Index count) {
  Floats sum(0.0F);
  for_vectors(count, [&](Index i, auto lanes) {
    sum += load_first(a + i, lanes) * load_first(b + i, lanes);
  });
  return lane_sum(sum);
}

template <Simd level>
float RowKernels<level>::sum(const float* values, Index count) {
  Floats sum(0.0F);
  for_vectors(count, [&](Index i, auto lanes) { sum += load_first(values + i, lanes); });
  return lane_sum(sum);
}

template <Simd level>
float RowKernels<level>::largest(const float* values, Index count) {
  Floats most(0.0F);
  for_vectors(count,
              [&](Index i, auto lanes) { most = xsimd::max(most, load_first(values + i, lanes)); });
  return lane_max(most);
}

template <Simd level>
void RowKernels<level>::logarithm(float* values, float offset, Index count) {
  for_vectors(count, [=](Index i, auto lanes) {
    store_first(values + i, xsimd::log(load_first(values + i, lanes) + offset), lanes);
  });
}

template struct RowKernels<kLevel>;

}  // namespace striate
