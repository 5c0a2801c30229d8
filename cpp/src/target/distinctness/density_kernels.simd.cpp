#include "target/distinctness/density_kernels.hpp"

#include "runtime/simd.hpp"

namespace striate::target {
namespace {

// Calls `use` with the number of axes as a template argument, so that the loops over them unroll.
template <class Use>
void with_axes(View<const float> points, const Use& use) {
  if (points.rows == kColourAxes) return use.template operator()<kColourAxes>();
  use.template operator()<kPatchAxes>();
}

}  // namespace

template <Simd level>
void DensityKernels<level>::moments(View<const float> points, const float* weights, float* mean,
                                    float* covariance) {
  with_axes(points, [=]<int kAxes>() {
    Floats sums[kAxes];
    // Sets sums[b] to the weighted sum of factor(i) * (axis b - centres[b]).
    const auto add_up = [&](const float* centres, const auto& factor) {
      for (Floats& sum : sums) sum = Floats(0.F);
      for (Index i = 0; i < points.columns; i += kLanes) {
        const Floats weight = load(weights + i) * factor(i);
        STRIATE_UNROLL
        for (int b = 0; b < kAxes; ++b) sums[b] += weight * (load(points.row(b) + i) - centres[b]);
      }
    };
    constexpr float kOrigin[kAxes] = {};
    add_up(kOrigin, [](Index) { return Floats(1.F); });
    for (int a = 0; a < kAxes; ++a) mean[a] = lane_sum(sums[a]);
    for (int a = 0; a < kAxes; ++a) {
      add_up(mean, [&](Index i) { return load(points.row(a) + i) - mean[a]; });
      for (int b = 0; b < kAxes; ++b) covariance[a * kAxes + b] = lane_sum(sums[b]);
    }
  });
}

template <Simd level>
void DensityKernels<level>::transform(View<const float> points, const float* mean,
                                      const float* lower, View<float> out) {
  with_axes(points, [=]<int kAxes>() {
    for (Index i = 0; i < points.columns; i += kLanes) {
      Floats offsets[kAxes];
      STRIATE_UNROLL
      for (int a = 0; a < kAxes; ++a) {
        offsets[a] = load(points.row(a) + i) - mean[a];
        Floats sum(0.F);
        STRIATE_UNROLL
        for (int b = 0; b <= a; ++b) sum += offsets[b] * lower[b * kAxes + a];
        store(out.row(a) + i, sum);
      }
    }
  });
}

template <Simd level>
void DensityKernels<level>::densities(View<const float> points, const float* weights,
                                      View<const float> places, Index count, float* out) {
  with_axes(points, [=]<int kAxes>() {
    for (Index place = 0; place < count; ++place) {
      Floats sum(0.F);
      for (Index i = 0; i < points.columns; i += kLanes) {
        Floats spread(1.F);
        STRIATE_UNROLL
        for (int a = 0; a < kAxes; ++a) {
          const Floats offset = load(points.row(a) + i) - places(a, place);
          spread += offset * offset;
        }
        sum += load(weights + i) / (spread * spread);
      }
      out[place] = lane_sum(sum);
    }
  });
}

template struct DensityKernels<kLevel>;

}  // namespace striate::target
