#include "runtime/dispatch.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "runtime/require.hpp"

#if defined(STRIATE_X86_64) && defined(_MSC_VER)
#include <immintrin.h>
#include <intrin.h>
#endif

namespace striate {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

// Asks both the CPU and the operating system, which must save the wide registers. Old xsimd
// versions ask only the CPU.
Simd best_level() {
#if !defined(STRIATE_X86_64)
  return Simd::baseline;
#elif defined(_MSC_VER)
  const auto has = [](unsigned long long bits, unsigned long long wanted) {
    return (bits & wanted) == wanted;
  };
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  if (!has(static_cast<unsigned>(basic[2]), 0x18001000)) return Simd::baseline;  // FMA, XSAVE, AVX
  __cpuidex(extended, 7, 0);
  const auto features = static_cast<unsigned>(extended[1]);
  if (!has(_xgetbv(0), 0x6) || !has(features, 0x20)) return Simd::baseline;
  return has(_xgetbv(0), 0xe6) && has(features, 0xd0030000) ? Simd::avx512 : Simd::avx2;
#else
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Simd::baseline;
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512vl");
  return wide ? Simd::avx512 : Simd::avx2;
#endif
}

#ifdef STRIATE_AVX512
constexpr Simd kWidestBuilt = Simd::avx512;
#else
constexpr Simd kWidestBuilt = Simd::avx2;
#endif

Simd choose_level() {
  const Simd best = std::min(best_level(), kWidestBuilt);
  const char* forced = std::getenv("STRIATE_SIMD");
  if (forced == nullptr || *forced == '\0') return best;
  const auto* found = std::ranges::find(kNames, std::string_view(forced));
  require(found != std::end(kNames), "STRIATE_SIMD is '", forced,
          "'; it must be baseline, avx2 or avx512");
  return std::min(best, static_cast<Simd>(found - kNames));
}

}  // namespace

Simd simd_level() {
  static const Simd level = choose_level();
  return level;
}

const char* simd_name() { return kNames[static_cast<int>(simd_level())]; }

}  // namespace striate
