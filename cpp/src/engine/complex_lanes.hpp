// The engine's unit of data: one complex number from each of kLanes independent lines. In memory
// it is an "element": the real parts, then the imaginary parts. For *.simd.cpp files only.
#pragma once

#include "runtime/lanes.hpp"

namespace striate {
namespace {

constexpr Index kElement = 2 * kLanes;

struct Complex {
  Floats re;
  Floats im;
};

STRIATE_INLINE Complex load_element(const float* from) {
  return {load_once(from), load_once(from + kLanes)};
}

STRIATE_INLINE void store_element(float* to, Complex z) {
  store(to, z.re);
  store(to + kLanes, z.im);
}

// One (re, im) pair in every lane.
STRIATE_INLINE Complex broadcast(const float* pair) { return {Floats(pair[0]), Floats(pair[1])}; }

STRIATE_INLINE Complex zero() { return {Floats(0.F), Floats(0.F)}; }
STRIATE_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
STRIATE_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
STRIATE_INLINE Complex operator*(Complex a, Floats b) { return {a.re * b, a.im * b}; }

STRIATE_INLINE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Two real signals share a transform as its real and imaginary parts. From an output and its
// mirror image, these give twice the first signal's output, and twice the second's.
STRIATE_INLINE Complex first_of_pair(Complex z, Complex mirror) {
  return {z.re + mirror.re, z.im - mirror.im};
}

STRIATE_INLINE Complex second_of_pair(Complex z, Complex mirror) {
  return {z.im + mirror.im, mirror.re - z.re};
}

}  // namespace
}  // namespace striate
