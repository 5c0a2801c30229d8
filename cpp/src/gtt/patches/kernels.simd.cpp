#include "gtt/patches/kernels.hpp"

#include "gtt/projection.hpp"

namespace striate {
namespace {

constexpr Index kLength = kMaxPatchSamples;

// In three loops that compilers vectorise, but for the middle one, which fetches pairs of pixels.
void read(const float* offsets, const PlacedPatch& patch, float* __restrict out) {
  const PlacedPatch p = patch;  // a copy stays in registers
  const float* u = offsets;
  const float* v = offsets + kLength;
  alignas(64) std::int32_t places[kLength];
  alignas(64) float across[kLength];
  alignas(64) float down[kLength];
  alignas(64) float upper[2 * kLength];
  alignas(64) float lower[2 * kLength];
  for (Index i = 0; i < kLength; ++i) {
    const float x = p.x + u[i] * p.ux + v[i] * p.vx;
    const float y = p.y + u[i] * p.uy + v[i] * p.vy;
    const auto column = static_cast<std::int32_t>(x);
    const auto row = static_cast<std::int32_t>(y);
    across[i] = x - static_cast<float>(column);
    down[i] = y - static_cast<float>(row);
    places[i] = row * p.stride + column;
  }
  for (Index i = 0; i < kLength; ++i) {
    std::memcpy(upper + 2 * i, p.corner + places[i], 2 * sizeof(float));
    std::memcpy(lower + 2 * i, p.corner + places[i] + p.stride, 2 * sizeof(float));
  }
  for (Index i = 0; i < kLength; ++i) {
    const float top = upper[2 * i] - p.base + across[i] * (upper[2 * i + 1] - upper[2 * i]);
    const float bottom = lower[2 * i] - p.base + across[i] * (lower[2 * i + 1] - lower[2 * i]);
    out[i] = top + down[i] * (bottom - top);
  }
}

}  // namespace

template <Simd level>
void PatchKernels<level>::measure(const PaddedBasis& basis, PlacedPatch& patch) {
  alignas(64) float samples[kLength];
  read(basis.offsets, patch, samples);
  Floats sums[kPatchJetTerms];
  for (Floats& sum : sums) sum = Floats(0.0F);
  for (Index i = 0; i < kLength; i += kLanes) {
    STRIATE_UNROLL
    for (Index k = 0; k < kPatchJetTerms; ++k) {
      sums[k] += load(samples + i) * load(basis.filters + k * kLength + i);
    }
  }
  for (Index k = 0; k < kPatchJetTerms; ++k) patch.jet[k] = lane_sum(sums[k]);
}

template <Simd level>
void PatchKernels<level>::project(const PaddedBasis& basis, const PlacedPatch* patches, Index count,
                                  View<float> out) {
  constexpr Index kBlock = 16;
  alignas(64) float samples[kBlock][kLength] = {};
  alignas(64) float products[kBlock][kLength];
  for (Index next = 0; next < count;) {
    Index rows[kBlock];
    Index size = 0;
    for (; next < count && size < kBlock; ++next) {
      const PlacedPatch& patch = patches[next];
      if (patch.row < 0) continue;
      read(basis.offsets, patch, samples[size]);
      const float mean = patch.jet[0];
      const float gain = 1 / patch.strength;
      for (float& sample : samples[size]) sample = (sample - mean) * gain;
      rows[size++] = patch.row;
    }
    project_block(samples, basis.projection, products);
    for (Index p = 0; p < size; ++p) {
      std::memcpy(out.data + rows[p] * out.stride, products[p], out.columns * sizeof(float));
    }
  }
}

template struct PatchKernels<kLevel>;

}  // namespace striate
