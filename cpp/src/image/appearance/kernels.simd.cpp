#include "image/appearance/kernels.hpp"

#include <bit>

#include "image/colour.hpp"
#include "runtime/index.hpp"
#include "runtime/lanes.hpp"

namespace striate {
namespace {

// The cube root of a positive number, to 1e-6 and without a division. A float's bits are nearly its
// logarithm, which gives x^(-1/3) to 4%; each step of Newton's method then squares the error.
Floats cube_root(Floats x) {
  const Floats bits = xsimd::to_float(std::bit_cast<Ints>(x));
  constexpr float kFourThirdsOfOnesBits = 1.419915e9F;  // less a little, to centre the error
  auto inverse = std::bit_cast<Floats>(xsimd::to_int(kFourThirdsOfOnesBits - bits * (1.F / 3)));
  const Floats third = x * (1.F / 3);
  for (int step = 0; step < 3; ++step) inverse *= 4.F / 3 - (third * inverse) * (inverse * inverse);
  return x * inverse * inverse;
}

// CIELAB's response to a share of white: a cube root, but a straight line near black.
Floats lab_response(Floats share) {
  const Floats knee(216.F / 24389);
  return xsimd::select(share > knee, cube_root(xsimd::max(share, knee)),
                       share * (841.F / 108) + 4.F / 29);
}

}  // namespace

template <Simd level>
void AppearanceKernels<level>::lightness(const float* red, const float* green, const float* blue,
                                         const float* shares, Index count, float* out) {
  const Floats of_red(shares[0]);
  const Floats of_green(shares[1]);
  const Floats of_blue(shares[2]);
  for_vectors(count, [=](Index i, auto lanes) {
    const Floats luminance = load_first(red + i, lanes) * of_red +
                             load_first(green + i, lanes) * of_green +
                             load_first(blue + i, lanes) * of_blue;
    store_first(out + i, lab_response(luminance) * 116.F - 16.F, lanes);
  });
}

template <Simd level>
void AppearanceKernels<level>::lab(float* red, float* green, float* blue, Index count) {
  for_vectors(count, [=](Index i, auto lanes) {
    const Floats g = load_first(green + i, lanes);
    const Floats r = load_first(red + i, lanes) - g;
    const Floats b = load_first(blue + i, lanes) - g;
    // X, Y and Z over white's. Written as departures from green, so that grey has no a* or b*.
    const Floats x = lab_response(g + r * 0.43388F + b * 0.18990F);
    const Floats y = lab_response(g + r * float{kLuminance[0]} + b * float{kLuminance[2]});
    const Floats z = lab_response(g + r * 0.01772F + b * 0.87282F);
    store_first(red + i, y * 116.F - 16.F, lanes);
    store_first(green + i, (x - y) * 500.F, lanes);
    store_first(blue + i, (y - z) * 200.F, lanes);
  });
}

template <Simd level>
void AppearanceKernels<level>::add_differences(const float* a, const float* b, const float* weights,
                                               Index count, PowerSums& sums) {
  Floats total(0.0F);
  Floats first(0.0F);
  Floats second(0.0F);
  for_vectors(count, [&](Index i, auto lanes) {
    const Floats weight = load_first(weights + i, lanes);
    const Floats difference = load_first(a + i, lanes) - load_first(b + i, lanes);
    total += weight;
    first += weight * difference;
    second += weight * difference * difference;
  });
  sums.weight += lane_sum(total);
  sums.first += lane_sum(first);
  sums.second += lane_sum(second);
}

template struct AppearanceKernels<kLevel>;

}  // namespace striate
