#include "target/kernels.hpp"

#include "runtime/index.hpp"
#include "runtime/lanes.hpp"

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
    // Arithmetic, since compilers leave a choice between products scalar.
    const int seen = ((static_cast<int>(roles[i]) ^ static_cast<int>(Role::ignored)) + 255) >> 8;
    sums[i] += static_cast<float>(seen) * weight * values[i];
  }
}

// With a row in each lane, every tap is one vector.
template <Simd level>
void Kernels<level>::resample_rows(const Footprints& across, View<const float> from, float* scratch,
                                   View<float> to) {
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
bool Kernels<level>::any(const std::uint8_t* marks, Index count) {
  using Bytes = xsimd::batch<std::uint8_t, Arch>;
  constexpr Index kWidth = Bytes::size;
  std::uint8_t all = 0;
  if (count < kWidth) {
    for (Index i = 0; i < count; ++i) all |= marks[i];
    return all != 0;
  }
  Bytes seen = Bytes::load_unaligned(marks + count - kWidth);
  for (Index i = 0; i + kWidth < count; i += kWidth) seen |= Bytes::load_unaligned(marks + i);
  return !xsimd::all(seen == Bytes(0));
}

template <Simd level>
void Kernels<level>::logarithm(float* values, float offset, Index count) {
  for_vectors(count, [=](Index i, auto lanes) {
    store_first(values + i, xsimd::log(load_first(values + i, lanes) + offset), lanes);
  });
}

template <Simd level>
float Kernels<level>::sum(const float* values, Index count) {
  Floats sum(0.0F);
  for_vectors(count, [&](Index i, auto lanes) { sum += load_first(values + i, lanes); });
  return lane_sum(sum);
}

template <Simd level>
float Kernels<level>::dot(const float* a, const float* b, Index count) {
  Floats sum(0.0F);
  for_vectors(count, [&](Index i, auto lanes) {
    sum += load_first(a + i, lanes) * load_first(b + i, lanes);
  });
  return lane_sum(sum);
}

template <Simd level>
float Kernels<level>::largest(const float* values, Index count) {
  Floats most(0.0F);
  for_vectors(count,
              [&](Index i, auto lanes) { most = xsimd::max(most, load_first(values + i, lanes)); });
  return lane_max(most);
}

template <Simd level>
void Kernels<level>::mark_above(const float* values, float least, Index count,
                                std::uint8_t* __restrict marks) {
  for (Index i = 0; i < count; ++i) marks[i] = values[i] > least ? 1 : 0;
}

template <Simd level>
void Kernels<level>::add_products(const float* a, const float* b, float sign, Index count,
                                  double* sums) {
  for (Index i = 0; i < count; ++i) sums[i] += sign * a[i] * b[i];
}

template <Simd level>
void Kernels<level>::window_sums(const double* values, Index count, Index radius, float* padded,
                                 float* sums) {
  for (Index i = 0; i < count; ++i) padded[radius + i] = static_cast<float>(values[i]);
  for_vectors(count, [=](Index i, auto lanes) {
    Floats before(0.0F);
    Floats after = load(padded + i + radius);
    for (Index k = 0; k < radius; ++k) {
      before += load(padded + i + k);
      after += load(padded + i + radius + 1 + k);
    }
    store_first(sums + i, before + after, lanes);
  });
}

template struct Kernels<kLevel>;

}  // namespace striate::target
