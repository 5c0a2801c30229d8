#include "filters/congruency.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// atan2(y, x) for x >= 0; zero at the origin.
STRIATE_INLINE Floats elevation(Floats y, Floats x) {
  return xsimd::atan(y / xsimd::max(x, Floats(1e-20F)));
}

}  // namespace

template <Simd level>
void CongruencyKernels<level>::add_orientation(const CongruencyTerms& terms, const float* responses,
                                               bool first, float* sums) {
  const Index stride = terms.stride;
  const Floats zero(0.F);
  const Floats one(1.F);
  const Floats floor(terms.floor);
  const Floats cos2(terms.cos * terms.cos - terms.sin * terms.sin);
  const Floats sin2(2 * terms.cos * terms.sin);
  for (Index x = 0; x < stride; x += kLanes) {
    const auto part = [&](Index index) { return load(responses + index * stride + x); };
    Floats even = zero;
    Floats odd = zero;
    Floats amplitudes = zero;
    Floats largest = zero;
    for (Index scale = 0; scale < terms.scales; ++scale) {
      const Floats amplitude = magnitude(part(2 * scale), part(2 * scale + 1));
      even += part(2 * scale);
      odd += part(2 * scale + 1);
      amplitudes += amplitude;
      largest = xsimd::max(largest, amplitude);
    }

    // The sum over scales of amplitude * (cos - |sin|) of the phase's departure from the mean.
    const Floats energy = magnitude(even, odd);
    Floats agreement = even * even + odd * odd;
    for (Index scale = 0; scale < terms.scales; ++scale) {
      agreement -= xsimd::abs(part(2 * scale) * odd - part(2 * scale + 1) * even);
    }
    const Floats excess = xsimd::max(agreement / (energy + floor) - Floats(terms.threshold), zero);

    const Floats spread =
        (amplitudes / (largest + floor) - one) * Floats(1.F / static_cast<float>(terms.scales - 1));
    const Floats margin = Floats(terms.gain) * (spread - Floats(terms.cutoff));
    const Floats penalty = one + decay(xsimd::max(margin, Floats(-30.F)));
    const Floats congruency = excess / (penalty * xsimd::max(amplitudes, floor));

    const auto add = [&](CongruencySum sum, Floats value) {
      float* at = sums + sum * stride + x;
      store(at, first ? value : load(at) + value);
    };
    add(kSquares, congruency * congruency);
    add(kSquaresCos, congruency * congruency * cos2);
    add(kSquaresSin, congruency * congruency * sin2);
    add(kEnergyCos, energy * cos2);
    add(kEnergySin, energy * sin2);
    add(kEven, even);
    add(kOddX, odd * Floats(terms.cos));
    add(kOddY, odd * Floats(terms.sin));
  }
}

template <Simd level>
void CongruencyKernels<level>::conclude(const CongruencyTerms& terms, const float* sums,
                                        Index columns, float* edges, float* corners,
                                        float* orientation, float* phase) {
  const Floats zero(0.F);
  const Floats share(1.F / static_cast<float>(terms.orientations));
  for (Index x = 0; x < columns; x += kLanes) {
    const auto sum = [&](CongruencySum which) { return load(sums + which * terms.stride + x); };
    const Floats anisotropy = magnitude(sum(kSquaresCos), sum(kSquaresSin));
    store_first(edges + x, (sum(kSquares) + anisotropy) * share, columns - x);
    store_first(corners + x, xsimd::max(sum(kSquares) - anisotropy, zero) * share, columns - x);

    const Floats half = Floats(0.5F) * elevation(sum(kEnergySin), xsimd::abs(sum(kEnergyCos)));
    Floats angle = xsimd::select(sum(kEnergyCos) < zero, Floats(kPi / 2) - half, half);
    angle = xsimd::select(angle < zero, angle + Floats(kPi), angle);
    store_first(orientation + x, xsimd::select(angle < Floats(kPi), angle, zero), columns - x);
    store_first(phase + x, elevation(sum(kEven), magnitude(sum(kOddX), sum(kOddY))), columns - x);
  }
}

template struct CongruencyKernels<kLevel>;

}  // namespace striate
