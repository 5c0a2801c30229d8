#include "filters/log_gabor/gains.hpp"
#include "engine/complex_lanes.hpp"
#include "runtime/quick_math.hpp"

namespace striate {
namespace {

// The log radius and the angle of a frequency in the first quadrant.
STRIATE_INLINE Complex polar(Floats x, Floats y) {
  const Floats squared = x * x + y * y;
  const auto origin = squared == Floats(0.F);
  const Floats larger = xsimd::select(origin, Floats(1.F), xsimd::max(x, y));
  const Floats nearer = xsimd::atan(xsimd::min(x, y) / larger);
  return {xsimd::select(origin, Floats(-1000.F), Floats(0.5F) * xsimd::log(squared)),
          xsimd::select(y > x, Floats(kPi / 2) - nearer, nearer)};
}

template <Spread spread>
void add_spread(LogGabor filter, float weight, float direction, const float* block, Index count,
                float* sums) {
  for (Index k = 0; k < count; ++k) {
    const auto [log_radius, angle] = load_element(block + k * kElement);
    const Floats away = xsimd::abs(angle - Floats(direction));
    const Floats turn = xsimd::min(away, Floats(2 * kPi) - away) * Floats(filter.angular);
    const Floats depth =
        square((log_radius - Floats(filter.log_frequency)) * Floats(filter.radial));
    Floats gain;
    if constexpr (spread == Spread::gaussian) {
      // A wedge fills little of its box. What is skipped here has a gain under 3e-9.
      if (xsimd::all(depth + turn * turn > Floats(20.F))) continue;
      gain = decay(depth + turn * turn);
    } else {
      const auto inside = turn < Floats(kPi / 2);
      if (xsimd::none(inside)) continue;
      gain = xsimd::select(inside, decay(depth) * square(near_cosine(turn)), Floats(0.F));
    }
    if (filter.has_cutoff) {
      const Floats margin = Floats(filter.cutoff_power) * (Floats(filter.log_cutoff) - log_radius);
      if (xsimd::any(margin < Floats(17.F))) {  // otherwise the divisor rounds to 1
        gain /= Floats(1.F) + decay(xsimd::max(margin, Floats(-20.F)));
      }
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
    store_element(block + k * kElement, polar(x, y));
  }
}

template <Simd level>
void GainKernels<level>::add_gains(const LogGabor& filter, float weight, bool negative_y,
                                   bool negative_x, const float* block, Index count, float* sums) {
  const auto run = filter.spread == Spread::gaussian ? add_spread<Spread::gaussian>
                                                     : add_spread<Spread::raised_cosine>;
  run(filter, weight, filter.direction[negative_y][negative_x], block, count, sums);
}

template struct GainKernels<kLevel>;

}  // namespace striate
