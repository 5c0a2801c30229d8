#include "filters/phase/kernels.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// atan2(y, x) for x >= 0; zero at the origin.
STRIATE_INLINE Floats elevation(Floats y, Floats x) {
  return xsimd::atan(y / xsimd::max(x, Floats(1e-20F)));
}

// atan2(y, x) for y >= 0.
STRIATE_INLINE Floats upper_angle(Floats y, Floats x) {
  const Floats angle = elevation(y, xsimd::abs(x));
  return xsimd::select(x < Floats(0.F), Floats(kPi) - angle, angle);
}

// An axis at pi is the axis at 0.
STRIATE_INLINE Floats as_axis(Floats angle) {
  return xsimd::select(angle < Floats(kPi), angle, Floats(0.F));
}

STRIATE_INLINE void add_to_sum(const PhaseRow& row, Index sum, Index x, Floats value) {
  float* at = row.sums + sum * row.stride + x;
  store(at, row.first ? value : load(at) + value);
}

STRIATE_INLINE Floats even_excess(Floats even, Floats odd, int polarity) {
  return (polarity == 0 ? xsimd::abs(even) : polarity > 0 ? even : -even) - xsimd::abs(odd);
}

}  // namespace

template <Simd level>
void PhaseKernels<level>::add_congruency(const PhaseRow& given, float cutoff, float gain,
                                         bool angles, float* congruency, float* amplitude) {
  const PhaseRow row = given;  // a copy, which the stores below cannot be taken to change
  const Floats zero(0.F);
  const Floats one(1.F);
  const Floats floor(row.floor);
  const Floats cos2(row.cos * row.cos - row.sin * row.sin);
  const Floats sin2(2 * row.cos * row.sin);
  const float* evens[kMaxPhaseScales];
  for (Index scale = 0; scale < row.scales; ++scale) {
    evens[scale] = scale < row.scales - 1 ? row.finer + 2 * scale * row.stride : row.coarsest;
  }
  const Floats per_scale(1.F / static_cast<float>(row.scales - 1));
  for (Index x = 0; x < row.columns; x += kLanes) {
    Floats even = zero;
    Floats odd = zero;
    Floats amplitudes = zero;
    Floats largest = zero;
    for (Index scale = 0; scale < row.scales; ++scale) {
      const Floats own = magnitude(load(evens[scale] + x), load(evens[scale] + row.stride + x));
      even += load(evens[scale] + x);
      odd += load(evens[scale] + row.stride + x);
      amplitudes += own;
      largest = xsimd::max(largest, own);
    }

    // The sum over scales of amplitude * (cos - |sin|) of the phase's departure from the mean.
    const Floats energy = magnitude(even, odd);
    Floats agreement = even * even + odd * odd;
    for (Index scale = 0; scale < row.scales; ++scale) {
      agreement -=
          xsimd::abs(load(evens[scale] + x) * odd - load(evens[scale] + row.stride + x) * even);
    }
    const Floats excess = xsimd::max(agreement / (energy + floor) - Floats(row.threshold), zero);

    const Floats spread = (amplitudes / (largest + floor) - one) * per_scale;
    const Floats margin = Floats(gain) * (spread - Floats(cutoff));
    const Floats penalty = one + decay(xsimd::max(margin, Floats(-30.F)));
    const Floats found = excess / (penalty * xsimd::max(amplitudes, floor));

    add_to_sum(row, kSquares, x, found * found);
    add_to_sum(row, kSquaresCos, x, found * found * cos2);
    add_to_sum(row, kSquaresSin, x, found * found * sin2);
    if (angles) {
      add_to_sum(row, kEnergyCos, x, energy * cos2);
      add_to_sum(row, kEnergySin, x, energy * sin2);
      add_to_sum(row, kEven, x, even);
      add_to_sum(row, kOddX, x, odd * Floats(row.cos));
      add_to_sum(row, kOddY, x, odd * Floats(row.sin));
    }
    const Index count = row.columns - x;
    if (congruency != nullptr) store_first(congruency + x, found, count);
    if (amplitude != nullptr) store_first(amplitude + x, amplitudes * Floats(row.scale), count);
  }
}

template <Simd level>
void PhaseKernels<level>::conclude_congruency(const PhaseRow& row, float* edges, float* corners,
                                              float* orientation, float* phase) {
  const Floats zero(0.F);
  const Floats share(1.F / static_cast<float>(row.orientations));
  for (Index x = 0; x < row.columns; x += kLanes) {
    const auto sum = [&](CongruencySum which) { return load(row.sums + which * row.stride + x); };
    const Index count = row.columns - x;
    const Floats anisotropy = magnitude(sum(kSquaresCos), sum(kSquaresSin));
    store_first(edges + x, (sum(kSquares) + anisotropy) * share, count);
    store_first(corners + x, xsimd::max(sum(kSquares) - anisotropy, zero) * share, count);
    if (orientation == nullptr) continue;

    const Floats half = Floats(0.5F) * upper_angle(xsimd::abs(sum(kEnergySin)), sum(kEnergyCos));
    const Floats angle = xsimd::select(sum(kEnergySin) < zero, Floats(kPi) - half, half);
    store_first(orientation + x, as_axis(angle), count);
    store_first(phase + x, elevation(sum(kEven), magnitude(sum(kOddX), sum(kOddY))), count);
  }
}

template <Simd level>
void PhaseKernels<level>::keep_symmetry(const float* even, const float* odd, Index columns,
                                        int polarity, bool first, float* excess,
                                        float* amplitudes) {
  for_vectors(columns, [&](Index x, auto count) {
    const Floats own_even = load_first(even + x, count);
    const Floats own_odd = load_first(odd + x, count);
    const auto add = [&](float* sum, Floats value) {
      store(sum, first ? value : load(sum) + value);
    };
    add(excess + x, even_excess(own_even, own_odd, polarity));
    add(amplitudes + x, magnitude(own_even, own_odd));
  });
}

template <Simd level>
void PhaseKernels<level>::add_symmetry(const PhaseRow& given, int polarity) {
  const PhaseRow row = given;
  for (Index x = 0; x < row.columns; x += kLanes) {
    const Floats even = load(row.coarsest + x);
    const Floats odd = load(row.coarsest + row.stride + x);
    const Floats excess =
        load(row.finer + x) + even_excess(even, odd, polarity) - Floats(row.threshold);
    const Floats amplitudes = load(row.finer + row.stride + x) + magnitude(even, odd);
    add_to_sum(row, kExcess, x, excess);
    add_to_sum(row, kAmplitudes, x, amplitudes);

    float* best = row.sums + kBestExcess * row.stride + x;
    float* best_angle = row.sums + kBestAngle * row.stride + x;
    const Floats angle(row.angle);
    store(best_angle,
          row.first ? angle : xsimd::select(excess > load(best), angle, load(best_angle)));
    store(best, row.first ? excess : xsimd::max(excess, load(best)));
  }
}

template <Simd level>
void PhaseKernels<level>::conclude_symmetry(const PhaseRow& row, float* symmetry,
                                            float* orientation) {
  for (Index x = 0; x < row.columns; x += kLanes) {
    const auto sum = [&](SymmetrySum which) { return load(row.sums + which * row.stride + x); };
    const Floats excess = xsimd::max(sum(kExcess), Floats(0.F));
    store_first(symmetry + x, excess / (sum(kAmplitudes) + Floats(row.floor)), row.columns - x);
    store_first(orientation + x, sum(kBestAngle), row.columns - x);
  }
}

template <Simd level>
void PhaseKernels<level>::add_riesz_gains(const RieszGain& gain, float weight, FrequencyBlock block,
                                          View<float> sums) {
  const Floats across = (lane_numbers() + Floats(static_cast<float>(block.x))) /
                        Floats(static_cast<float>(gain.period.columns));
  const Floats along_x = across * Floats(block.negative_x ? -gain.x : gain.x);
  const Floats toward_y(block.negative_y ? -gain.y : gain.y);
  const float step = 1.F / static_cast<float>(gain.period.rows);
  const Floats half_radial(gain.radial / 2);
  const Floats log_peak(2 * gain.log_frequency);  // of the squared frequency
  for (Index i = 0; i < sums.rows; ++i) {
    const Floats down(static_cast<float>(block.y + i) * step);
    // The origin's gain applies to nothing, since the mean was removed; it need only be finite.
    const Floats squared = xsimd::max(across * across + down * down, Floats(1e-30F));
    const Floats radial = decay(square((xsimd::log(squared) - log_peak) * half_radial));
    const Floats lean = Floats(1.F) + (along_x + down * toward_y) / xsimd::sqrt(squared);
    float* at = sums.data + i * sums.stride;
    store(at, load(at) + radial * lean * Floats(weight));
  }
}

template <Simd level>
void PhaseKernels<level>::conclude_monogenic(const float* even, const float* right,
                                             const float* left, Index columns, float scale,
                                             float* amplitude, float* phase, float* orientation) {
  const Floats zero(0.F);
  for_vectors(columns, [&](Index x, auto count) {
    const Floats band = load_first(even + x, count);
    const Floats toward_right = load_first(right + x, count);
    const Floats toward_left = load_first(left + x, count);
    const Floats odd_x = Floats(0.5F) * (toward_right - toward_left);
    const Floats odd_y = Floats(0.5F) * (toward_right + toward_left);
    const Floats odd = magnitude(odd_x, odd_y);
    const Floats whole = magnitude(band, odd);
    store_first(amplitude + x, whole * Floats(scale), count);

    // Orientation wraps at vertical stripes, and the phase changes sign with it. So a y part within
    // the filters' error counts as none, or rounding would scatter both.
    const auto vertical = xsimd::abs(odd_y) <= Floats(1e-4F) * whole + Floats(3e-6F);
    const auto reversed = xsimd::select(vertical, odd_x, odd_y) < zero;
    const Floats angle = upper_angle(xsimd::abs(odd_y), xsimd::select(reversed, -odd_x, odd_x));
    store_first(orientation + x, xsimd::select(vertical, zero, as_axis(angle)), count);
    const Floats turn = upper_angle(odd, band);
    store_first(phase + x, xsimd::select(reversed, -turn, turn), count);
  });
}

template struct PhaseKernels<kLevel>;

}  // namespace striate
