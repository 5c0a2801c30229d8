#include "target/clone_kernels.hpp"

#include "runtime/lanes.hpp"
#include "runtime/quick_math.hpp"

namespace striate::target {
namespace {

constexpr Index kTogether = kLanes / kQuad;

struct Moments {
  STRIATE_INLINE void add(Floats value) {
    sum += value;
    squares += value * value;
  }
  [[nodiscard]] STRIATE_INLINE Floats variance(Floats share) const {
    return xsimd::max(squares * share - square(sum * share), Floats(0.0F));
  }

  Floats sum = Floats(0.0F);
  Floats squares = Floats(0.0F);
};

// Plain squared difference favours the blandest place, which shows as a smooth patch. So the
// border's mismatch counts relative to both contrasts, and the clone's inside must have the
// brightness and contrast of the hole's border.
void misfits(const Probe& probe, Index step, const float* const* origins, float* costs) {
  const Floats zero(0.0F);
  const Floats one(1.0F);
  const Floats level = repeat_quad(probe.level);
  Floats compared = zero;
  Moments here;
  Moments there;
  Moments gap;
  Moments clone;
  for (Index i = 0; i < probe.border_count; i += step) {
    const Floats found = load_quads(origins, probe.border[i]) - level;
    const auto source = !xsimd::isnan(found);
    const Floats own = xsimd::select(source, repeat_quad(probe.border_values + i * kQuad), zero);
    const Floats cloned = xsimd::select(source, found, zero);
    compared += xsimd::select(source, one, zero);
    here.add(own);
    there.add(cloned);
    gap.squares += square(own - cloned);
  }
  gap.sum = here.sum - there.sum;
  for (Index i = 0; i < probe.inside_count; i += step) {
    clone.add(load_quads(origins, probe.inside[i]) - level);
  }

  const Index border = (probe.border_count + step - 1) / step;
  const Index inside = (probe.inside_count + step - 1) / step;
  const Floats share = one / xsimd::max(compared, one);
  const Floats inner(1 / static_cast<float>(inside));
  // The membrane removes a difference between the borders' means, so that counts for little.
  const Floats unlikeness =
      square(xsimd::sqrt(clone.variance(inner)) - xsimd::sqrt(here.variance(share))) +
      square(clone.sum * inner - there.sum * share) + square(gap.sum * share) * 0.25F;
  float terms[5][kLanes];
  store(terms[0], gap.variance(share));
  store(terms[1], here.variance(share));
  store(terms[2], there.variance(share));
  store(terms[3], unlikeness);
  store(terms[4], compared);
  for (Index k = 0; k < kTogether; ++k) {
    const auto total = [&](int term) {
      const float* quad = terms[term] + k * kQuad;
      return probe.channels == 1 ? quad[0] : quad[0] + quad[1] + quad[2];
    };
    const float contrast = total(1) + 1e-12F;
    const float unseen = border == 0 ? 0 : 1 - terms[4][k * kQuad] / static_cast<float>(border);
    costs[k] = total(0) / (contrast + total(2)) + total(3) / contrast + 2 * unseen;
  }
}

}  // namespace

template <Simd level>
void CloneKernels<level>::misfit(const Probe& probe, Index step, Choice* choices, Index count) {
  for (Index first = 0; first < count; first += kTogether) {
    const float* origins[kTogether];
    float costs[kTogether];
    for (Index k = 0; k < kTogether; ++k)
      origins[k] = choices[smaller(first + k, count - 1)].origin;
    misfits(probe, step, origins, costs);
    for (Index k = 0; k < smaller(kTogether, count - first); ++k)
      choices[first + k].cost = costs[k];
  }
}

template <Simd level>
void CloneKernels<level>::widen(const float* values, Index count, int channels, float* low,
                                float* high) {
  constexpr Index kPeriod = 3 * kLanes;  // after which the channels fall in the same lanes again
  const Index apart = channels == 1 ? 0 : 1;
  float lows[kPeriod];
  float highs[kPeriod];
  for (Index i = 0; i < kPeriod; ++i) {
    lows[i] = low[i % 3 * apart];
    highs[i] = high[i % 3 * apart];
  }
  const auto take = [](float least, float most, float& from, float& to) {
    from = least < from ? least : from;
    to = most > to ? most : to;
  };
  const Index whole = count / kPeriod * kPeriod;
  for (Index part = 0; part < kPeriod; part += kLanes) {
    Floats least = load(lows + part);
    Floats most = load(highs + part);
    for (Index i = part; i < whole; i += kPeriod) {
      const Floats value = load(values + i);
      least = xsimd::select(value < least, value, least);
      most = xsimd::select(value > most, value, most);
    }
    store(lows + part, least);
    store(highs + part, most);
  }
  for (Index i = whole; i < count; ++i)
    take(values[i], values[i], lows[i - whole], highs[i - whole]);
  for (Index i = 0; i < kPeriod; ++i)
    take(lows[i], highs[i], low[i % 3 * apart], high[i % 3 * apart]);
}

template struct CloneKernels<kLevel>;

}  // namespace striate::target
