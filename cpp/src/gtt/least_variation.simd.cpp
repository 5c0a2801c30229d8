#include "gtt/least_variation.hpp"
#include "runtime/simd.hpp"

namespace striate {
namespace {

constexpr int kFilters = VariationState::kFilters;
constexpr float kRelaxation = 1.8F;

// The flow's divergence, and its products with the basis down each column.
void diverge(const VariationState state) {
  for (Index x = 0; x < state.stride; x += kLanes) {
    Floats sums[kFilters];
    for (Floats& sum : sums) sum = Floats(0.0F);
    for (Index y = 0, at = x; y < state.side; ++y, at += state.stride) {
      const Floats divergence = load(state.flow_x + at) - load(state.flow_x + at - 1) +
                                (load(state.flow_y + at) - load(state.flow_y + at - state.stride));
      store(state.ahead + at, divergence);
      STRIATE_UNROLL
      for (int j = 0; j < kFilters; ++j) sums[j] += divergence * state.basis[j * state.stride + y];
    }
    STRIATE_UNROLL
    for (int j = 0; j < kFilters; ++j) store(state.sums + j * state.stride + x, sums[j]);
  }
}

// Keeps of each row of sums only the part that the jet measures.
void keep_measured(const VariationState state) {
  for (int j = 0; j <= state.order; ++j) {
    float* sums = state.sums + j * state.stride;
    float amounts[kFilters];
    for (int i = 0; i + j <= state.order; ++i) {
      Floats product(0.0F);
      for (Index x = 0; x < state.stride; x += kLanes) {
        product += load(sums + x) * load(state.basis + i * state.stride + x);
      }
      amounts[i] = lane_sum(product);
    }
    for (Index x = 0; x < state.stride; x += kLanes) {
      Floats part(0.0F);
      for (int i = 0; i + j <= state.order; ++i) {
        part += load(state.basis + i * state.stride + x) * amounts[i];
      }
      store(sums + x, part);
    }
  }
}

// Moves the patch along the part of the divergence that leaves its jet alone.
void descend(const VariationState state) {
  for (Index x = 0; x < state.stride; x += kLanes) {
    Floats measured[kFilters];
    STRIATE_UNROLL
    for (int j = 0; j < kFilters; ++j) measured[j] = load(state.sums + j * state.stride + x);
    for (Index y = 0, at = x; y < state.side; ++y, at += state.stride) {
      Floats move = load(state.ahead + at);
      STRIATE_UNROLL
      for (int j = 0; j < kFilters; ++j) move -= measured[j] * state.basis[j * state.stride + y];
      const Floats value = load(state.patch + at);
      store(state.ahead + at, value + move * (2 * state.step));
      store(state.patch + at, value + move * (kRelaxation * state.step));
    }
  }
}

void ascend(const VariationState state) {
  const float step = 1 / (8 * state.step);  // 8 bounds the gradient's squared norm
  for (Index x = 0; x < state.stride; x += kLanes) {
    const auto has_neighbour = lane_numbers() < Floats(static_cast<float>(state.side - 1 - x));
    const Floats step_x = xsimd::select(has_neighbour, Floats(step), Floats(0.0F));
    for (Index y = 0, at = x; y < state.side; ++y, at += state.stride) {
      const Floats value = load(state.ahead + at);
      const Floats below = y + 1 < state.side ? load(state.ahead + at + state.stride) : value;
      const Floats flow_x = load(state.flow_x + at);
      const Floats flow_y = load(state.flow_y + at);
      const Floats next_x = flow_x + (load(state.ahead + at + 1) - value) * step_x;
      const Floats next_y = flow_y + (below - value) * step;
      const Floats length =
          xsimd::sqrt(xsimd::max(next_x * next_x + next_y * next_y, Floats(1.0F)));
      const Floats share = Floats(kRelaxation) / length;
      store(state.flow_x + at, next_x * share + flow_x * (1 - kRelaxation));
      store(state.flow_y + at, next_y * share + flow_y * (1 - kRelaxation));
    }
  }
}

}  // namespace

template <Simd level>
void VariationKernels<level>::iterate(const VariationState& state, Index steps) {
  for (Index step = 0; step < steps; ++step) {
    diverge(state);
    keep_measured(state);
    descend(state);
    ascend(state);
  }
}

template struct VariationKernels<kLevel>;

}  // namespace striate
