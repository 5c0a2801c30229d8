#include "local/kernels.hpp"

#include "runtime/simd.hpp"

namespace striate {
namespace {

// One bit per lane: the exact sum of distinct powers of two.
template <class T>
STRIATE_INLINE std::uint64_t lane_bits(xsimd::batch_bool<T, Arch> chosen) {
#if XSIMD_VERSION_MAJOR >= 9
  return chosen.mask();
#else
  using Batch = xsimd::batch<T, Arch>;
  static constexpr T kPowers[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  const T sum = xsimd::hadd(xsimd::select(chosen, Batch::load_unaligned(kPowers), Batch(T{0})));
  return static_cast<std::uint64_t>(static_cast<int>(sum));
#endif
}

template <class T>
void mark_row(Neighbourhood<T> rows, T sign, T floor, T* scratch, std::uint64_t* bits) {
  using Batch = xsimd::batch<T, Arch>;
  constexpr Index kWidth = Batch::size;
  const auto at = [](const T* from) { return Batch::load_unaligned(from); };
  const auto larger = [](T a, T b) { return a > b ? a : b; };
  const Index whole = rows.columns / kWidth * kWidth;

  // The 3 x 3 maximum is separable: first down the columns, then along the row.
  T* tall = scratch + kWidth;
  for (Index x = 0; x < whole; x += kWidth) {
    const Batch outer = xsimd::max(at(rows.above + x) * sign, at(rows.below + x) * sign);
    xsimd::max(xsimd::max(outer, Batch(floor)), at(rows.row + x) * sign).store_unaligned(tall + x);
  }
  for (Index x = whole; x < rows.columns; ++x) {
    const T outer = larger(rows.above[x] * sign, rows.below[x] * sign);
    tall[x] = larger(larger(outer, floor), rows.row[x] * sign);
  }
  tall[-1] = tall[rows.columns] = floor;

  for (Index word = 0; word * 64 < rows.columns; ++word) bits[word] = 0;
  for (Index x = 0; x < whole; x += kWidth) {
    const Batch around = xsimd::max(xsimd::max(at(tall + x - 1), at(tall + x + 1)), at(tall + x));
    const auto highest = at(rows.row + x) * sign >= around;
    if (xsimd::any(highest)) bits[x >> 6] |= lane_bits<T>(highest) << (x & 63);
  }
  for (Index x = whole; x < rows.columns; ++x) {
    const bool highest = rows.row[x] * sign >= larger(larger(tall[x - 1], tall[x + 1]), tall[x]);
    bits[x >> 6] |= static_cast<std::uint64_t>(highest) << (x & 63);
  }
}

template <class T>
void scale_row(const T* values, Index count, double gain, double* v, double* logs) {
  constexpr Index kWidth = Doubles::size;
  for (Index i = 0; i < count; ++i) v[i] = gain * values[i];
  for (Index i = count; i % kWidth != 0; ++i) v[i] = 0;
  for (Index i = 0; i < count; i += kWidth) {
    const Doubles value = xsimd::max(Doubles::load_unaligned(v + i), Doubles(0.0));
    (value * xsimd::log(xsimd::max(value, Doubles(1e-300)))).store_unaligned(logs + i);
  }
}

}  // namespace

template <Simd level>
void LocalKernels<level>::mark(Neighbourhood<float> rows, float sign, float floor, float* scratch,
                               std::uint64_t* bits) {
  mark_row(rows, sign, floor, scratch, bits);
}

template <Simd level>
void LocalKernels<level>::mark(Neighbourhood<double> rows, double sign, double floor,
                               double* scratch, std::uint64_t* bits) {
  mark_row(rows, sign, floor, scratch, bits);
}

template <Simd level>
void LocalKernels<level>::scale(const float* values, Index count, double gain, double* v,
                                double* logs) {
  scale_row(values, count, gain, v, logs);
}

template <Simd level>
void LocalKernels<level>::scale(const double* values, Index count, double gain, double* v,
                                double* logs) {
  scale_row(values, count, gain, v, logs);
}

template struct LocalKernels<kLevel>;

}  // namespace striate
