// Functions for inner loops that know their range and need not be exact to the last bit.
// For *.simd.cpp files only.
#pragma once

#include "runtime/simd.hpp"

namespace striate {
namespace {

inline constexpr float kPi = 3.14159265358979F;

constexpr Index smaller(Index a, Index b) { return a < b ? a : b; }

STRIATE_INLINE Floats square(Floats value) { return value * value; }

// exp(-depth) to 3e-6, for depth >= -30, and zero from 30 on, well before it would make denormals:
// a power of two, times Taylor's series on the rest.
STRIATE_INLINE Floats decay(Floats depth) {
  const Floats limit(30.F);
  const Floats bounded = xsimd::min(depth, limit);
  const Ints halvings = xsimd::to_int(bounded * Floats(1.44269504F) + Floats(64.5F)) - Ints(64);
  const Floats rest = xsimd::to_float(halvings) * Floats(0.69314718F) - bounded;
  Floats sum(1.F / 120);
  for (const float term : {1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F}) sum = sum * rest + Floats(term);
  return xsimd::select(depth < limit, xsimd::ldexp(sum, -halvings), Floats(0.F));
}

// cos(angle) to 5e-7, for |angle| <= pi / 2, by Taylor's series.
STRIATE_INLINE Floats near_cosine(Floats angle) {
  Floats sum(-1.F / 3628800);
  for (const float term : {1.F / 40320, -1.F / 720, 1.F / 24, -0.5F, 1.F}) {
    sum = sum * square(angle) + Floats(term);
  }
  return sum;
}

STRIATE_INLINE Floats magnitude(Floats x, Floats y) { return xsimd::sqrt(x * x + y * y); }

}  // namespace
}  // namespace striate
