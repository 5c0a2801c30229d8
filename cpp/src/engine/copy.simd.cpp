#include "engine/copy.hpp"
#include "runtime/lanes.hpp"

namespace striate {
namespace {

constexpr Index kLine = 16;  // floats in a cache line

// Only whole cache lines are streamed: a line written both ways is slow.
void copy_run(const float* from, float* to, Index count, bool uncached) {
  Index i = 0;
  if (uncached && count >= 2 * kLine) {
    i = static_cast<Index>((0 - reinterpret_cast<std::uintptr_t>(to)) / sizeof(float) % kLine);
    std::memcpy(to, from, i * sizeof(float));
    for (const Index end = count - (count - i) % kLine; i < end; i += kLanes) {
      stream(to + i, load(from + i));
    }
  }
  std::memcpy(to + i, from + i, (count - i) * sizeof(float));
}

}  // namespace

template <Simd level>
void CopyKernels<level>::copy(View<const float> from, View<float> to, bool uncached) {
  for (Index y = 0; y < to.rows; ++y) copy_run(from.row(y), to.row(y), to.columns, uncached);
  if (uncached) stream_fence();
}

template <Simd level>
void CopyKernels<level>::interleave(View<const float> even, View<const float> odd, View<float> to,
                                    bool uncached) {
  constexpr Index kRun = 2048;
  alignas(64) float pairs[2 * kRun];
  for (Index y = 0; y < to.rows; ++y) {
    for (Index left = 0; left < even.columns; left += kRun) {
      const Index count = even.columns - left < kRun ? even.columns - left : kRun;
      float* const out = to.row(y) + 2 * left;
      const Index direct = uncached ? 0 : count / kLanes * kLanes;  // whole vectors need no copy
      for (Index x = 0; x < count; x += kLanes) {
        Floats low;
        Floats high;
        striate::interleave(load(even.row(y) + left + x), load(odd.row(y) + left + x), low, high);
        float* const at = (x < direct ? out : pairs) + 2 * x;
        store(at, low);
        store(at + kLanes, high);
      }
      if (direct < count)
        copy_run(pairs + 2 * direct, out + 2 * direct, 2 * (count - direct), uncached);
    }
  }
  if (uncached) stream_fence();
}

template struct CopyKernels<kLevel>;

}  // namespace striate
