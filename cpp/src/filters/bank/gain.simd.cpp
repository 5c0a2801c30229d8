#include "filters/bank/gain.hpp"
#include "filters/bank/complex_lanes.hpp"

namespace striate {
namespace {

constexpr float kPi = 3.14159265358979F;

// exp(-depth) to 3e-6, cut to zero well before it would make denormals. It takes half the
// operations of the general function: a power of two, times Taylor's series on the rest.
STRIATE_INLINE Floats decay(Floats depth) {
  const Floats limit(30.F);
  const Floats bounded = xsimd::min(depth, limit);
  const Ints halvings = xsimd::to_int(bounded * Floats(1.44269504F) + Floats(0.5F));
  const Floats rest = xsimd::to_float(halvings) * Floats(0.69314718F) - bounded;
  Floats sum(1.F / 120);
  for (const float term : {1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F}) sum = sum * rest + Floats(term);
  return xsimd::select(depth < limit, xsimd::ldexp(sum, -halvings), Floats(0.F));
}

STRIATE_INLINE Floats square(Floats value) { return value * value; }

template <Spread spread>
void add(Filter filter, float weight, float direction, const float* block, Index count,
         float* sums) {
  for (Index k = 0; k < count; ++k) {
    const auto [log_radius, angle] = load_element(block + k * kElement);
    const Floats away = xsimd::abs(angle - Floats(direction));
    const Floats turn = xsimd::min(away, Floats(2 * kPi) - away) * Floats(filter.angular);
    const Floats depth =
        square((log_radius - Floats(filter.log_frequency)) * Floats(filter.radial));
    Floats gain;
    if constexpr (spread == Spread::gaussian) {
      gain = decay(depth + turn * turn);
    } else {
      gain = xsimd::select(turn < Floats(kPi / 2),
                           decay(depth) * square(xsimd::cos(xsimd::min(turn, Floats(kPi / 2)))),
                           Floats(0.F));
    }
    if (filter.has_cutoff) {
      const Floats power = Floats(30.F) * (log_radius - Floats(filter.log_cutoff));
      gain /= Floats(1.F) + xsimd::exp(xsimd::clip(power, Floats(-20.F), Floats(20.F)));
    }
    store(sums + k * kLanes, load(sums + k * kLanes) + gain * Floats(weight));
  }
}

}  // namespace

template <Simd level>
void GainKernels<level>::fill_block(const PolarGrid& grid, Index column) {
  const Floats x = (lane_numbers() + Floats(static_cast<float>(column))) /
                   Floats(static_cast<float>(grid.period.columns));
  float* block = grid.block(column);
  for (Index k = 0; k < grid.rows; ++k) {
    const Floats y(static_cast<float>(k) / static_cast<float>(grid.period.rows));
    const Floats squared = x * x + y * y;
    const auto origin = squared == Floats(0.F);
    const Floats larger = xsimd::select(origin, Floats(1.F), xsimd::max(x, y));
    const Floats nearer = xsimd::atan(xsimd::min(x, y) / larger);
    store_element(block + k * kElement,
                  {xsimd::select(origin, Floats(-1000.F), Floats(0.5F) * xsimd::log(squared)),
                   xsimd::select(y > x, Floats(kPi / 2) - nearer, nearer)});
  }
}

template <Simd level>
void GainKernels<level>::add_gains(const Filter& filter, float weight, bool negative_y,
                                   bool negative_x, const float* block, Index count, float* sums) {
  const auto run =
      filter.spread == Spread::gaussian ? add<Spread::gaussian> : add<Spread::raised_cosine>;
  run(filter, weight, filter.direction[negative_y][negative_x], block, count, sums);
}

template struct GainKernels<kLevel>;

}  // namespace striate
