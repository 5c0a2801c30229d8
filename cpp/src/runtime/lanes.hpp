// The few vector operations that xsimd 8 lacks. For *.simd.cpp files only.
#pragma once

#include "runtime/simd.hpp"

#define STRIATE_LANES_baseline 4
#define STRIATE_LANES_avx2 8
#define STRIATE_LANES_avx512 16
#define STRIATE_PASTE(level) STRIATE_LANES_##level
#define STRIATE_LANES_OF(level) STRIATE_PASTE(level)
#define STRIATE_LEVEL_LANES STRIATE_LANES_OF(STRIATE_LEVEL)

namespace striate {
namespace {

static_assert(kLanes == STRIATE_LEVEL_LANES);

// Left to itself, GCC reads a value from memory again for each use, and loads are the bottleneck.
STRIATE_INLINE Floats load_once(const float* from) {
  Floats::register_type values = load(from);
#if defined(__GNUC__) && defined(STRIATE_X86_64)
  __asm__("" : "+v"(values));
#endif
  return values;
}

// A vector of doubles, from as many doubles or floats.
STRIATE_INLINE Doubles widened(const double* from) { return Doubles::load_unaligned(from); }
STRIATE_INLINE Doubles widened(const float* from) {
#if STRIATE_LEVEL_LANES == 16
  return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif STRIATE_LEVEL_LANES == 8
  return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
  const double lanes[] = {from[0], from[1]};
  return widened(lanes);
#endif
}

// Four floats from each of kLanes / 4 places, each moved by `offset`.
STRIATE_INLINE Floats load_quads(const float* const* from, Index offset) {
#if STRIATE_LEVEL_LANES > 4
  const auto pair = [=](int i) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from[i] + offset)),
                                _mm_loadu_ps(from[i + 1] + offset), 1);
  };
#endif
#if STRIATE_LEVEL_LANES == 16
  return _mm512_insertf32x8(_mm512_castps256_ps512(pair(0)), pair(2), 1);
#elif STRIATE_LEVEL_LANES == 8
  return pair(0);
#else
  return load(from[0] + offset);
#endif
}

// The same four floats in each group of four lanes.
STRIATE_INLINE Floats repeat_quad(const float* from) {
#if STRIATE_LEVEL_LANES == 16
  return _mm512_broadcast_f32x4(_mm_loadu_ps(from));
#else
  const float* const twice[] = {from, from};
  return load_quads(twice, 0);
#endif
}

// Interleaves the low halves of two vectors into `low`, and the high halves into `high`.
// xsimd 8's zip works within 128-bit groups instead.
STRIATE_INLINE void interleave(Floats a, Floats b, Floats& low, Floats& high) {
#if STRIATE_LEVEL_LANES == 16
  const __m512i first = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  low = _mm512_permutex2var_ps(a, first, b);
  high = _mm512_permutex2var_ps(a, _mm512_add_epi32(first, _mm512_set1_epi32(8)), b);
#elif STRIATE_LEVEL_LANES == 8
  const __m256 even = _mm256_unpacklo_ps(a, b);
  const __m256 odd = _mm256_unpackhi_ps(a, b);
  low = _mm256_permute2f128_ps(even, odd, 0x20);
  high = _mm256_permute2f128_ps(even, odd, 0x31);
#else
  low = xsimd::zip_lo(a, b);
  high = xsimd::zip_hi(a, b);
#endif
}

// Transposes a square of vectors in place.
STRIATE_INLINE void transpose(Floats (&rows)[kLanes]) {
#if STRIATE_LEVEL_LANES == 8
  // Only the last of the three rounds has to cross the halves of a register.
  Floats pairs[8];
  Floats quads[8];
  STRIATE_UNROLL
  for (int i = 0; i < 8; i += 2) {
    pairs[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
    pairs[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
  }
  STRIATE_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int from = i / 2 * 4 + i % 2;
    quads[2 * i] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0x44);
    quads[2 * i + 1] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0xee);
  }
  STRIATE_UNROLL
  for (int i = 0; i < 4; ++i) {
    rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
    rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
  }
#else
  // log2(kLanes) perfect shuffles are a transposition.
  STRIATE_UNROLL
  for (int round = 0; round < (kLanes == 16 ? 4 : 2); ++round) {
    Floats next[kLanes];
    STRIATE_UNROLL
    for (int i = 0; i < kLanes / 2; ++i) {
      interleave(rows[i], rows[i + kLanes / 2], next[2 * i], next[2 * i + 1]);
    }
    STRIATE_UNROLL
    for (int i = 0; i < kLanes; ++i) rows[i] = next[i];
  }
#endif
}

// Transposes the square whose vectors lie `from_stride` floats apart into another.
STRIATE_INLINE void transpose(const float* from, Index from_stride, float* to, Index to_stride) {
  Floats rows[kLanes];
  STRIATE_UNROLL
  for (int i = 0; i < kLanes; ++i) rows[i] = load_once(from + i * from_stride);
  transpose(rows);
  STRIATE_UNROLL
  for (int i = 0; i < kLanes; ++i) store(to + i * to_stride, rows[i]);
}

// Stores to an aligned address without first reading its cache line. Follow with stream_fence().
STRIATE_INLINE void stream(float* to, Floats values) {
#if STRIATE_LEVEL_LANES == 16
  _mm512_stream_ps(to, values);
#elif STRIATE_LEVEL_LANES == 8
  _mm256_stream_ps(to, values);
#elif defined(STRIATE_X86_64)
  _mm_stream_ps(to, values);
#else
  store(to, values);
#endif
}

// Starts fetching `count` floats into the L2 cache.
STRIATE_INLINE void prefetch(const float* first, Index count) {
  for (Index i = 0; i < count; i += 16) {
#ifndef _MSC_VER
    __builtin_prefetch(first + i, 0, 2);
#elif defined(STRIATE_X86_64)
    _mm_prefetch(reinterpret_cast<const char*>(first + i), _MM_HINT_T1);
#endif
  }
}

STRIATE_INLINE void stream_fence() {
#ifdef STRIATE_X86_64
  _mm_sfence();
#endif
}

}  // namespace
}  // namespace striate
