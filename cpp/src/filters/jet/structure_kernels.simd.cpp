#include "filters/jet/structure_kernels.hpp"
#include "runtime/simd.hpp"
#include "striate/structure.hpp"

namespace striate {
namespace {

using xsimd::abs;
using xsimd::max;
using xsimd::min;
using xsimd::select;
using xsimd::sqrt;

constexpr Index kRun = 256;  // pixels that go through one stage before the next stage starts

// Along the direction at angle a, the curvature is mean + axial cos 2a + diagonal sin 2a.
struct Jet {
  Floats flat;
  Floats dx;
  Floats dy;
  Floats mean;
  Floats axial;
  Floats diagonal;
};

STRIATE_INLINE Jet load_jet(const float* const* terms, Index x, FlatScore flat) {
  constexpr float kResolution = 1.0F / (1 << 22);
  const Floats level = load(terms[0] + x);
  const Floats xx = load(terms[3] + x);
  const Floats yy = load(terms[5] + x);
  return {.flat = max(level * flat.gain + flat.offset, abs(level) * kResolution),
          .dx = load(terms[1] + x),
          .dy = load(terms[2] + x),
          .mean = (xx + yy) * 0.5F,
          .axial = (xx - yy) * 0.5F,
          .diagonal = load(terms[4] + x)};
}

template <class Class>
STRIATE_INLINE Floats label(Class value) {
  return Floats(static_cast<float>(static_cast<int>(value)));
}

// Labels stay floats while they are chosen, and become bytes in a loop that compilers vectorise.
STRIATE_INLINE void narrow(const float* __restrict values, Index count,
                           std::uint8_t* __restrict labels) {
  for (Index i = 0; i < count; ++i) {
    labels[i] = static_cast<std::uint8_t>(static_cast<std::int32_t>(values[i]));
  }
}

// The multiple of 45 degrees, 0 to 7, that is nearest to the direction of (x, y).
STRIATE_INLINE Floats octant(Floats x, Floats y) {
  constexpr float kTanSixteenthTurn = 0.41421356F;
  const Floats zero(0.0F);
  Floats k = select(abs(y) > abs(x) * kTanSixteenthTurn, Floats(1.0F), zero);
  k = select(abs(y) * kTanSixteenthTurn > abs(x), Floats(2.0F), k);
  k = select(x < zero, Floats(4.0F) - k, k);
  return select((y < zero) & (k > zero), Floats(8.0F) - k, k);
}

// The multiple of 45 degrees, 0 to 3, that is nearest to half the angle of (x, y).
STRIATE_INLINE Floats axis(Floats x, Floats y) {
  const Floats zero(0.0F);
  return select(abs(x) >= abs(y), select(x < zero, Floats(2.0F), zero),
                select(y < zero, Floats(3.0F), Floats(1.0F)));
}

// Every score is halved. Of a dark and a light class, only the one with l's sign can win.
template <bool oriented>
STRIATE_INLINE Floats bif_label(const Jet& jet) {
  using Class = std::conditional_t<oriented, OrientedBif, Bif>;
  constexpr float kRootHalf = 0.70710678F;
  const auto light = jet.mean < Floats(0.0F);
  Floats slope_label = label(Class::slope);
  Floats line_label = select(light, label(Class::light_line), label(Class::dark_line));
  Floats saddle_label = label(Class::saddle);
  if constexpr (oriented) {
    const Floats upward = axis(jet.axial, jet.diagonal);
    const Floats downward = select(upward < Floats(2.0F), upward + 2.0F, upward - 2.0F);
    slope_label += octant(jet.dx, jet.dy);
    line_label += select(light, downward, upward);
    saddle_label += upward;
  }

  Floats best = jet.flat * 0.5F;
  Floats chosen = label(Class::flat);
  const auto offer = [&](Floats score, Floats candidate) {
    chosen = select(score > best, candidate, chosen);
    best = max(best, score);
  };
  const Floats saddle = sqrt(jet.axial * jet.axial + jet.diagonal * jet.diagonal);
  offer(sqrt(jet.dx * jet.dx + jet.dy * jet.dy), slope_label);
  offer(abs(jet.mean), select(light, label(Class::light_blob), label(Class::dark_blob)));
  offer((saddle + abs(jet.mean)) * kRootHalf, line_label);
  offer(saddle, saddle_label);
  return chosen;
}

template <bool oriented>
void bif_row(const float* const* terms, Index count, FlatScore flat, std::uint8_t* labels) {
  alignas(64) float chosen[kRun];
  for (Index first = 0; first < count; first += kRun) {
    const Index run = count - first < kRun ? count - first : kRun;
    for (Index i = 0; i < run; i += kLanes) {
      store(chosen + i, bif_label<oriented>(load_jet(terms, first + i, flat)));
    }
    narrow(chosen, run, labels + first);
  }
}

// The search for each pixel's strongest direction. At angle a from the Hessian's nearer axis,
//
//     s1^2 = slope + along cos 2a + across sin 2a,    s2 = mean + bend cos 2a,
//
// with signs chosen so that the maximum of s1^2 + s2^2 has t = tan a in [0, 1]. There it is the
// one root of across t^4 + cubic t^3 + linear t - across. Each stage is a short loop
// over a run of pixels, so that the processor overlaps their divisions.
class DirectionSearch {
 public:
  STRIATE_INLINE void start(Index i, const Jet& jet) {
    // Where the curvature is the same in all directions, any axes serve: the nudge picks some.
    const Floats nudged = jet.axial + kNudge;
    const Floats bend_squared = nudged * nudged + (jet.diagonal * jet.diagonal + kTiny);
    const Floats bend = sqrt(bend_squared);
    const Floats inverse = Floats(0.5F) / bend;
    const Floats axial = jet.dx * jet.dx - jet.dy * jet.dy;
    const Floats diagonal = (jet.dx + jet.dx) * jet.dy;
    const Floats along = (axial * nudged + diagonal * jet.diagonal) * inverse;
    const Floats across = abs(diagonal * nudged - axial * jet.diagonal) * inverse;
    const Floats pull = jet.mean * (bend + bend) + along;
    const Floats sign = pull & Floats(-0.0F);
    store(along_ + i, along ^ sign);
    store(bend_ + i, bend ^ sign);
    store(across_ + i, across);
    const Floats linear = abs(pull) * 2.0F + bend_squared * 4.0F;
    store(cubic_ + i, linear - bend_squared * 8.0F);
    store(linear_ + i, linear);
    store(t_ + i, across / max(linear, abs(pull) + across));
  }

  // From that start, one step of Halley's method mislabels about 3 pixels in a million.
  STRIATE_INLINE void refine(Index i) {
    const Floats t = load(t_ + i);
    const Floats across = load(across_ + i);
    const Floats linear = load(linear_ + i);
    const Floats quartic = across * t * t;
    const Floats both = load(cubic_ + i) * t + quartic;
    const Floats value = (both * t + linear) * t - across;
    const Floats rise = (both * 3.0F + quartic) * t + linear;
    const Floats step =
        value * rise / max(rise * rise - value * 3.0F * (both + quartic), Floats(kTiny));
    store(t_ + i, min(abs(t - step), Floats(1.0F)));
  }

  // Both derivatives carry a factor 1 + t^2, which saves a division and leaves the phase alone.
  [[nodiscard]] STRIATE_INLINE Floats classify(Index i, const Jet& jet, PhaseLimit light,
                                               PhaseLimit dark) const {
    const Floats t = load(t_ + i);
    const Floats factor = t * t + 1.0F;
    const Floats cosine = Floats(2.0F) - factor;
    const Floats slope = (jet.dx * jet.dx + jet.dy * jet.dy) * 0.5F;
    const Floats first =
        abs(slope * factor + load(along_ + i) * cosine + load(across_ + i) * (t + t)) * factor;
    const Floats curvature = jet.mean * factor + load(bend_ + i) * cosine;
    const Floats second = curvature * abs(curvature);
    Floats chosen = select(second * light.cosine_squared < first * light.signed_sine_squared,
                           label(GttClass::light_bar), label(GttClass::edge));
    chosen = select(second * dark.cosine_squared > first * dark.signed_sine_squared,
                    label(GttClass::dark_bar), chosen);
    const Floats flat = jet.flat * factor;
    return select(curvature * curvature + first > flat * flat + 1e4F * kNudge * kNudge, chosen,
                  label(GttClass::flat));
  }

 private:
  static constexpr float kNudge = 1e-16F;
  static constexpr float kTiny = 1e-37F;

  alignas(64) float along_[kRun];
  float bend_[kRun];
  float across_[kRun];
  float cubic_[kRun];
  float linear_[kRun];
  float t_[kRun];
};

}  // namespace

template <Simd level>
void StructureKernels<level>::bif(const float* const* terms, Index count, FlatScore flat,
                                  bool oriented, std::uint8_t* labels) {
  (oriented ? bif_row<true> : bif_row<false>)(terms, count, flat, labels);
}

template <Simd level>
void StructureKernels<level>::gtt(const float* const* terms, Index count, FlatScore flat,
                                  PhaseLimit light, PhaseLimit dark, std::uint8_t* labels) {
  DirectionSearch search;
  alignas(64) float chosen[kRun];
  for (Index first = 0; first < count; first += kRun) {
    const Index run = count - first < kRun ? count - first : kRun;
    for (Index i = 0; i < run; i += kLanes) search.start(i, load_jet(terms, first + i, flat));
    for (Index i = 0; i < run; i += kLanes) search.refine(i);
    for (Index i = 0; i < run; i += kLanes) {
      store(chosen + i, search.classify(i, load_jet(terms, first + i, flat), light, dark));
    }
    narrow(chosen, run, labels + first);
  }
}

template struct StructureKernels<kLevel>;

}  // namespace striate
