#include "target/rarity_kernels.hpp"

#include "runtime/simd.hpp"

namespace striate::target {

template <Simd level>
void RarityKernels<level>::add_moments(const Colours& colours, const float* weights,
                                       const float* origin, ColourMoments& moments) {
  const Floats zero(0.0F);
  Floats total = zero;
  Floats sums[3] = {zero, zero, zero};
  Floats products[6] = {zero, zero, zero, zero, zero, zero};
  for_vectors(colours.count, [&](Index i, auto lanes) {
    const Floats weight = load_first(weights + i, lanes);
    Floats offsets[3];
    total += weight;
    STRIATE_UNROLL
    for (int a = 0; a < 3; ++a) {
      offsets[a] = (load_first(colours.axes[a] + i, lanes) - origin[a]) * weight;
      sums[a] += offsets[a];
      STRIATE_UNROLL
      for (int b = 0; b <= a; ++b) products[a * (a + 1) / 2 + b] += offsets[a] * offsets[b];
    }
  });
  moments.weight += lane_sum(total);
  for (int a = 0; a < 3; ++a) {
    moments.sums[a] += lane_sum(sums[a]);
    for (int b = 0; b <= a; ++b) moments.products[a][b] += lane_sum(products[a * (a + 1) / 2 + b]);
  }
}

template <Simd level>
void RarityKernels<level>::whiten(const Colours& colours, const Whitening& whitening, float* white,
                                  std::int32_t* cells) {
  constexpr float kKnee = 16;  // in kernel widths; cells are kKnee / 32 wide at the mean
  constexpr auto kSide = static_cast<float>(kPaletteCells);
  const Whitening terms = whitening;
  for_vectors(colours.count, [&](Index i, auto lanes) {
    Floats done[3];
    Floats cell(0.0F);
    STRIATE_UNROLL
    for (int a = 0; a < 3; ++a) {
      Floats rest = load_first(colours.axes[a] + i, lanes) - terms.mean[a];
      STRIATE_UNROLL
      for (int b = 0; b < a; ++b) rest -= done[b] * terms.factor[a][b];
      done[a] = rest * terms.factor[a][a];
      store_first(white + a * colours.count + i, done[a], lanes);
      const Floats squeezed = done[a] / (xsimd::abs(done[a]) + kKnee);
      cell =
          cell * kSide + xsimd::to_float(xsimd::to_int(squeezed * ((kSide - 1) / 2) + kSide / 2));
    }
    std::int32_t found[kLanes];
    xsimd::to_int(cell).store_unaligned(found);
    std::memcpy(cells + i, found, static_cast<std::size_t>(lanes) * sizeof(std::int32_t));
  });
}

template <Simd level>
float RarityKernels<level>::density(const Colours& points, const float* weights,
                                    const float* place) {
  Floats sum(0.0F);
  for (Index i = 0; i < points.count; i += kLanes) {
    Floats spread(1.0F);
    STRIATE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Floats offset = load(points.axes[axis] + i) - Floats(place[axis]);
      spread += offset * offset;
    }
    sum += load(weights + i) / (spread * spread);
  }
  return lane_sum(sum);
}

template struct RarityKernels<kLevel>;

}  // namespace striate::target
