#include "gtt/patches/kernels.hpp"

#include "gtt/projection.hpp"

namespace striate {
namespace {

constexpr Index kPolarities = kShapeTable[0];
constexpr Index kBends = kShapeTable[1];
constexpr Index kTwists = kShapeTable[2];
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

// The step of `count` in which each fraction from 0 to 1 falls.
STRIATE_INLINE Floats step_of(Floats fraction, Index count) {
  const auto steps = static_cast<float>(count);
  return xsimd::floor(xsimd::clip(fraction * steps, Floats(0.0F), Floats(steps - 1)));
}

// The place in the table of shapes of the pixels from x on, or −1 where they are flat.
STRIATE_INLINE Floats table_place(const ShapeRule& rule, const float* const* terms, Index x) {
  using xsimd::abs;
  using xsimd::max;
  constexpr float kTiny = 1e-30F;
  constexpr float kRounding = 1.0F / (1 << 22);
  const Floats level = load(terms[0] + x);
  Floats jet[] = {load(terms[1] + x), load(terms[2] + x),
                  (load(terms[3] + x) + load(terms[5] + x)) * 0.5F,
                  (load(terms[3] + x) - load(terms[5] + x)) * 0.5F, load(terms[4] + x)};
  // Scaled to about 1, so that their powers neither overflow nor vanish.
  Floats size(kTiny);
  for (const Floats& term : jet) size = max(size, abs(term));
  const Floats unit = 1.0F / size;
  for (Floats& term : jet) term *= unit;
  const auto& [gx, gy, mean, axial, diagonal] = jet;

  const Floats slope_squared = gx * gx + gy * gy;
  const Floats bent_squared = axial * axial + diagonal * diagonal;
  const Floats length = xsimd::sqrt(slope_squared + bent_squared + mean * mean);
  const Floats bent = xsimd::sqrt(bent_squared);
  const Floats polarity = mean / (length + kTiny);
  const Floats bend = bent / (xsimd::sqrt(slope_squared) + bent + kTiny);
  const Floats cosine_of_twice_the_twist =
      (axial * (gx * gx - gy * gy) + diagonal * gx * gy * 2.0F) / (slope_squared * bent + kTiny);

  Floats place = step_of(polarity * 0.5F + 0.5F, kPolarities);
  place = place * static_cast<float>(kBends) + step_of(bend, kBends);
  place = place * static_cast<float>(kTwists) +
          step_of(0.5F - cosine_of_twice_the_twist * 0.5F, kTwists);
  const Floats flat = max(level * rule.gain + rule.offset, abs(level) * kRounding);
  return xsimd::select(length * size > flat, place, Floats(-1.0F));
}

}  // namespace

template <Simd level>
void PatchKernels<level>::label(const ShapeRule& rule, const float* const* terms, Index count,
                                std::uint8_t* labels) {
  constexpr Index kRun = 256;
  alignas(64) float places[kRun];
  const std::uint8_t* const table = rule.table;
  for (Index first = 0; first < count; first += kRun) {
    const Index size = count - first < kRun ? count - first : kRun;
    for (Index i = 0; i < size; i += kLanes) store(places + i, table_place(rule, terms, first + i));
    for (Index i = 0; i < size; ++i) {
      labels[first + i] = places[i] >= 0 ? table[static_cast<std::int32_t>(places[i])] : 0;
    }
  }
}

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
