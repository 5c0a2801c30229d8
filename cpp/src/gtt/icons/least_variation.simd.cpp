#include "gtt/icons/least_variation.hpp"
#include "runtime/lanes.hpp"

namespace striate {
namespace {

constexpr float kRelaxation = 1.8F;

using Products = Floats[kIconFilters][kIconFilters];

// Calls use(place in the row, place in the plane, the basis there, the flow's divergence).
template <class Use>
STRIATE_INLINE void for_divergences(const VariationState& state, Index y, const Use& use) {
  const Index width = state.side * kLanes;
  const float* weights = state.basis;
  Floats before(0.0F);
  for (Index x = 0, at = y * width; x < width; x += kLanes, at += kLanes, weights += kIconFilters) {
    const Floats flow = load_once(state.flow_x + at);
    use(x, at, weights,
        flow - before + (load(state.flow_y + at) - load(state.flow_y + at - width)));
    before = flow;
  }
}

// Moves row y along the part of the flow's divergence that leaves the jet alone.
STRIATE_INLINE void descend(const VariationState& state, const Products& measured, Index y) {
  Floats parts[kIconFilters];
  STRIATE_UNROLL
  for (int i = 0; i < kIconFilters; ++i) {
    parts[i] = Floats(0.0F);
    STRIATE_UNROLL
    for (int j = 0; i + j < kIconFilters; ++j) {
      parts[i] += measured[i][j] * state.basis[y * kIconFilters + j];
    }
  }
  float* ahead = state.ahead + y % 2 * state.side * kLanes;
  for_divergences(state, y, [&](Index x, Index at, const float* weights, Floats move) {
    STRIATE_UNROLL
    for (int i = 0; i < kIconFilters; ++i) move -= parts[i] * weights[i];
    const Floats value = load_once(state.patch + at);
    store(ahead + x, value + move * (2 * state.step));
    store(state.patch + at, value + move * (kRelaxation * state.step));
  });
}

// Moves row y of the flow along the gradient.
STRIATE_INLINE void ascend(const VariationState& state, Index y) {
  const Index width = state.side * kLanes;
  const float step = 1 / (8 * state.step);  // 8 bounds the gradient's squared norm
  const float* ahead = state.ahead + y % 2 * width;
  const float* below = y + 1 < state.side ? state.ahead + (y + 1) % 2 * width : ahead;
  Floats value = load(ahead);
  for (Index x = 0, at = y * width; x < width; x += kLanes, at += kLanes) {
    const Floats beside = load_once(ahead + (x + kLanes < width ? x + kLanes : x));
    const Floats flow_x = load_once(state.flow_x + at);
    const Floats flow_y = load_once(state.flow_y + at);
    const Floats next_x = flow_x + (beside - value) * step;
    const Floats next_y = flow_y + (load(below + x) - value) * step;
    const Floats squared = xsimd::max(next_x * next_x + next_y * next_y, Floats(1.0F));
    const Floats share = Floats(kRelaxation) / xsimd::sqrt(squared);
    store(state.flow_x + at, next_x * share + flow_x * (1 - kRelaxation));
    store(state.flow_y + at, next_y * share + flow_y * (1 - kRelaxation));
    value = beside;
  }
}

// Adds row y's part of the divergence's products with the basis.
STRIATE_INLINE void measure(const VariationState& state, Products& measured, Index y) {
  Floats sums[kIconFilters];
  for (Floats& sum : sums) sum = Floats(0.0F);
  for_divergences(state, y, [&](Index, Index, const float* weights, Floats divergence) {
    STRIATE_UNROLL
    for (int i = 0; i < kIconFilters; ++i) sums[i] += divergence * weights[i];
  });
  STRIATE_UNROLL
  for (int i = 0; i < kIconFilters; ++i) {
    STRIATE_UNROLL
    for (int j = 0; i + j < kIconFilters; ++j) {
      measured[i][j] += sums[i] * state.basis[y * kIconFilters + j];
    }
  }
}

}  // namespace

// One pass down the rows makes a whole step: the flow follows a row behind the patch.
template <Simd level>
void VariationKernels<level>::iterate(const VariationState& state, Index steps) {
  const VariationState own = state;  // a copy stays in registers
  const auto kept = [&](int i, int j) { return own.measured + (i * kIconFilters + j) * kLanes; };
  for (Index step = 0; step < steps; ++step) {
    Products last;
    Products next;
    for (int i = 0; i < kIconFilters; ++i) {
      for (int j = 0; i + j < kIconFilters; ++j) {
        last[i][j] = load(kept(i, j));
        next[i][j] = Floats(0.0F);
      }
    }
    for (Index y = 0; y <= own.side; ++y) {
      if (y < own.side) descend(own, last, y);
      if (y == 0) continue;
      ascend(own, y - 1);
      measure(own, next, y - 1);
    }
    for (int i = 0; i <= own.order; ++i) {
      for (int j = 0; i + j <= own.order; ++j) store(kept(i, j), next[i][j]);
    }
  }
}

template struct VariationKernels<kLevel>;

}  // namespace striate
