// The run-time choice among the compiled copies of a kernel.
#pragma once

#include <cstdint>

namespace striate {

// `baseline` is SSE2 on x86-64 and NEON on ARM64.
enum class Simd : std::uint8_t { baseline, avx2, avx512 };

Simd simd_level();
const char* simd_name();

// Floats in one vector at the level in use.
inline int simd_lanes() { return 4 << static_cast<int>(simd_level()); }

// Calls `use(Kernels<level>{})`, where Kernels is a struct of static functions that a
// *.simd.cpp file defines and instantiates.
template <template <Simd> class Kernels, class Use>
decltype(auto) dispatch(Use&& use) {
  [[maybe_unused]] const Simd level = simd_level();
#ifdef STRIATE_AVX512
  if (level == Simd::avx512) return use(Kernels<Simd::avx512>{});
#endif
#ifdef STRIATE_X86_64
  if (level == Simd::avx2) return use(Kernels<Simd::avx2>{});
#endif
  return use(Kernels<Simd::baseline>{});
}

}  // namespace striate
