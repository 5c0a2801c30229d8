#include "gtt/icons/sites.hpp"

#include "runtime/lanes.hpp"
#include "striate/jet.hpp"

namespace striate {

template <Simd level>
void SiteKernels<level>::measure(const SiteRows& filtered, Index x, float* jet) {
  // The terms' vectors are summed by a transposition, which is cheaper than one at a time.
  constexpr int kRoom = 16;
  Floats sums[kRoom / kLanes][kLanes];
  const auto sum = [&](int term) -> Floats& { return sums[term / kLanes][term % kLanes]; };
  for (int term = 0; term < kRoom; ++term) sum(term) = Floats(0.0F);
  const View<const float> rows = filtered.rows;
  const View<const float> filters = filtered.filters;
  for (Index i = 0; i < filters.columns; i += kLanes) {
    STRIATE_UNROLL
    for (int in_y = 0; in_y <= kMaxJetOrder; ++in_y) {
      const Floats values = load_once(rows.data + in_y * rows.stride + x + i);
      STRIATE_UNROLL
      for (int total = in_y; total <= kMaxJetOrder; ++total) {
        sum(total * (total + 1) / 2 + in_y) +=
            values * load(filters.data + (total - in_y) * filters.stride + i);
      }
    }
  }
  for (Index first = 0; first < kRoom; first += kLanes) {
    Floats(&square)[kLanes] = sums[first / kLanes];
    transpose(square);
    STRIATE_UNROLL
    for (int i = 1; i < kLanes; ++i) square[0] += square[i];
    store(jet + first, square[0]);
  }
}

template struct SiteKernels<kLevel>;

}  // namespace striate
