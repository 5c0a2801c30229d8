#include "target/changes.hpp"

#include "runtime/simd.hpp"

namespace striate::target {
namespace {

template <class T>
STRIATE_INLINE T gap(T a, T b) {
  return static_cast<T>((a > b ? a : b) - (a > b ? b : a));
}

template <class T>
float largest_gap(const RowPair<T>& rows) {
  using Batch = xsimd::batch<T, Arch>;
  constexpr Index kWidth = Batch::size;
  const Index count = rows.columns * rows.channels;
  T lanes[kWidth] = {};
  if (count < kWidth) {
    for (Index i = 0; i < count; ++i) lanes[i] = gap(rows.scene[i], rows.empty[i]);
  } else {
    const auto at = [&](Index i) {
      const Batch a = Batch::load_unaligned(rows.scene + i);
      const Batch b = Batch::load_unaligned(rows.empty + i);
      return xsimd::max(a, b) - xsimd::min(a, b);
    };
    Batch most = at(count - kWidth);
    for (Index i = 0; i + kWidth < count; i += kWidth) most = xsimd::max(most, at(i));
    most.store_unaligned(lanes);
  }
  T most = 0;
  for (const T lane : lanes) most = lane > most ? lane : most;
  return most;
}

// Most of a row is unchanged, so it is looked at in runs first.
template <int kChannels, class T>
void mark_gaps(const RowPair<T>& rows, float least, std::uint8_t* __restrict marks) {
  constexpr Index kRun = 64;
  const auto limit = static_cast<T>(least);
  for (Index first = 0; first < rows.columns; first += kRun) {
    const Index count = rows.columns - first < kRun ? rows.columns - first : kRun;
    const T* scene = rows.scene + first * kChannels;
    const T* empty = rows.empty + first * kChannels;
    if (largest_gap<T>({scene, empty, count, kChannels}) <= least) continue;
    for (Index x = 0; x < count; ++x) {
      std::uint8_t mark = 0;
      for (int c = 0; c < kChannels; ++c) {
        mark |= gap(scene[x * kChannels + c], empty[x * kChannels + c]) > limit ? 1 : 0;
      }
      marks[first + x] = mark;
    }
  }
}

}  // namespace

template <Simd level>
float ChangeKernels<level>::largest(const RowPair<std::uint8_t>& rows) {
  return largest_gap(rows);
}

template <Simd level>
float ChangeKernels<level>::largest(const RowPair<float>& rows) {
  return largest_gap(rows);
}

template <Simd level>
void ChangeKernels<level>::mark(const RowPair<std::uint8_t>& rows, float least,
                                std::uint8_t* marks) {
  rows.channels == 1 ? mark_gaps<1>(rows, least, marks) : mark_gaps<3>(rows, least, marks);
}

template <Simd level>
void ChangeKernels<level>::mark(const RowPair<float>& rows, float least, std::uint8_t* marks) {
  rows.channels == 1 ? mark_gaps<1>(rows, least, marks) : mark_gaps<3>(rows, least, marks);
}

template struct ChangeKernels<kLevel>;

}  // namespace striate::target
