#include "gtt/icons/least_variation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/parallel.hpp"

namespace striate {
namespace {

// Information crosses one pixel a step, so the steps needed grow with the patch's side.
constexpr Index kStepsPerPixel = 40;
// Long steps move whole regions, and short ones sharpen their borders.
constexpr double kFirstStep = 1;
constexpr double kLastStep = 0.003;

// Gram-Schmidt in order of derivative, so products of total order n span the same as before.
void orthonormalise(const IconBasis& basis, View<float> out) {
  for (int i = 0; i <= basis.order; ++i) {
    const auto dot = [&](int other) {
      double sum = 0;
      for (Index x = 0; x < basis.side; ++x) sum += double{out(x, i)} * out(x, other);
      return sum;
    };
    for (Index x = 0; x < basis.side; ++x) out(x, i) = static_cast<float>(basis.filter(i)[x]);
    for (int j = 0; j < i; ++j) {
      const auto overlap = static_cast<float>(dot(j));
      for (Index x = 0; x < basis.side; ++x) out(x, i) -= overlap * out(x, j);
    }
    const auto length = static_cast<float>(std::sqrt(dot(i)));
    for (Index x = 0; x < basis.side; ++x) out(x, i) /= length;
  }
}

double total_variation(View<const float> patch) {
  double total = 0;
  for (Index y = 0; y < patch.rows; ++y) {
    for (Index x = 0; x < patch.columns; ++x) {
      const double dx = double{patch(y, std::min(x + 1, patch.columns - 1))} - patch(y, x);
      const double dy = double{patch(std::min(y + 1, patch.rows - 1), x)} - patch(y, x);
      total += std::sqrt(dx * dx + dy * dy);
    }
  }
  return total;
}

}  // namespace

void least_variation(const IconBasis& basis, float* icons, Index count,
                     const Execution& execution) {
  const Index lanes = simd_lanes();
  const Index side = basis.side;
  const Index pixels = side * side;
  const Index vectors = kIconFilters * kIconFilters + 3 * side + 3 * pixels;
  const Index size = vectors * lanes + side * kIconFilters;
  List<float> memory(size);
  float* next = memory.data();
  const auto take = [&](Index items) { return std::exchange(next, next + items * lanes); };
  VariationState state{.side = side,
                       .order = basis.order,
                       .step = 0,
                       .basis = next + vectors * lanes,
                       .measured = take(Index{kIconFilters} * kIconFilters),
                       .ahead = take(2 * side),
                       .patch = take(pixels),
                       .flow_x = take(pixels + side),
                       .flow_y = take(pixels)};
  orthonormalise(basis, {next, {side, kIconFilters}});

  std::array<double, kMaxLanes> scales{};
  for (Index lane = 0; lane < count; ++lane) {
    const float* icon = icons + lane * pixels;
    scales[lane] = total_variation({icon, {side, side}}) / static_cast<double>(side);
    for (Index i = 0; i < pixels && scales[lane] > 0; ++i) {
      state.patch[i * lanes + lane] = static_cast<float>(icon[i] / scales[lane]);
    }
  }
  if (std::ranges::max(scales) == 0) return;
  // A first-order jet has many metamers that are nearly as simple as the best.
  const Index steps = basis.order == 1 ? 2 * kStepsPerPixel : kStepsPerPixel;
  for (Index round = 0; round < side; ++round) {
    checkpoint(execution);
    const double progress = static_cast<double>(round) / static_cast<double>(side - 1);
    state.step = static_cast<float>(kFirstStep * std::pow(kLastStep / kFirstStep, progress));
    dispatch<VariationKernels>([&](auto kernels) { kernels.iterate(state, steps); });
  }
  for (Index lane = 0; lane < count; ++lane) {
    for (Index i = 0; i < pixels; ++i) {
      icons[lane * pixels + i] = static_cast<float>(scales[lane] * state.patch[i * lanes + lane]);
    }
  }
}

}  // namespace striate
