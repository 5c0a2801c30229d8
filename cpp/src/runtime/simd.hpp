// The vector type of the level being compiled. For *.simd.cpp files only.
//
// Such a file must not share an inline function with other levels, since the linker keeps one
// copy: its helpers go in an anonymous namespace, and it uses no standard containers.
#pragma once

#include <cstring>
#include <type_traits>

// GCC 12 warns about the deliberately undefined vectors inside its own AVX-512 intrinsics.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <xsimd/xsimd.hpp>

#include "runtime/dispatch.hpp"
#include "striate/view.hpp"

#if defined(_MSC_VER) && !defined(__clang__)
#define STRIATE_INLINE __forceinline
#define STRIATE_UNROLL
#else
#define STRIATE_INLINE inline __attribute__((always_inline))
#define STRIATE_UNROLL _Pragma("GCC unroll 32")
#endif

namespace striate {
namespace {

constexpr Simd kLevel = Simd::STRIATE_LEVEL;

// Exactly the level's width, even when the user's own flags allow a wider one.
#if !defined(STRIATE_X86_64)
using Arch = xsimd::default_arch;
#else
using Arch =
    std::conditional_t<xsimd::batch<float>::size == (4U << static_cast<int>(kLevel)),
                       xsimd::default_arch,
                       std::conditional_t<kLevel == Simd::avx2, xsimd::avx2, xsimd::sse2> >;
#endif

using Floats = xsimd::batch<float, Arch>;
using Doubles = xsimd::batch<double, Arch>;
using Ints = xsimd::batch<std::int32_t, Arch>;
constexpr Index kLanes = Floats::size;

STRIATE_INLINE Floats load(const float* from) { return Floats::load_unaligned(from); }
STRIATE_INLINE void store(float* to, Floats values) { values.store_unaligned(to); }

// The first `count` lanes, which may be all; the others load as zero.
STRIATE_INLINE Floats load_first(const float* from, Index count) {
  if (count >= kLanes) return load(from);
  float lanes[kLanes] = {};
  std::memcpy(lanes, from, static_cast<std::size_t>(count) * sizeof(float));
  return load(lanes);
}

STRIATE_INLINE void store_first(float* to, Floats values, Index count) {
  if (count >= kLanes) return store(to, values);
  float lanes[kLanes];
  store(lanes, values);
  std::memcpy(to, lanes, static_cast<std::size_t>(count) * sizeof(float));
}

// Runs body(i, lanes) over [0, count): whole vectors with a constant count, then the rest.
template <class Body>
STRIATE_INLINE void for_vectors(Index count, const Body& body) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) body(i, std::integral_constant<Index, kLanes>{});
  if (i < count) body(i, count - i);
}

// 0, 1, 2, ...
STRIATE_INLINE Floats lane_numbers() {
  constexpr float kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(kNumbers);
}

STRIATE_INLINE float lane_sum(Floats values) {
#if XSIMD_VERSION_MAJOR >= 9
  return xsimd::reduce_add(values);
#else
  return xsimd::hadd(values);
#endif
}

STRIATE_INLINE float lane_max(Floats values) {
  float lanes[kLanes];
  store(lanes, values);
  float largest = lanes[0];
  for (const float lane : lanes) largest = lane > largest ? lane : largest;
  return largest;
}

}  // namespace
}  // namespace striate
