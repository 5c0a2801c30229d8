#include "gtt/least_variation.hpp"

#include <numeric>
#include <vector>

#include "gtt/metamer_checks.hpp"
#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "striate/metamers.hpp"

namespace striate {
namespace {

// Information crosses one pixel a step, so the steps needed grow with the patch's side.
constexpr Index kStepsPerPixel = 40;
// Long steps move whole regions, and short ones sharpen their borders.
constexpr double kFirstStep = 1;
constexpr double kLastStep = 0.003;

struct VariationWorkspace {
  Buffer<float> basis;
  std::vector<Buffer<float>> planes;
};

// Gram-Schmidt in order of derivative, so products of total order n span the same as before.
void orthonormalise(View<const double> filters, View<float> basis) {
  std::fill_n(basis.data, basis.rows * basis.stride, 0.0F);
  for (Index i = 0; i < filters.rows; ++i) {
    float* row = basis.row(i);
    const auto dot = [&](const float* other) {
      return std::inner_product(row, row + filters.columns, other, 0.0);
    };
    for (Index x = 0; x < filters.columns; ++x) row[x] = static_cast<float>(filters(i, x));
    for (Index j = 0; j < i; ++j) {
      const auto overlap = static_cast<float>(dot(basis.row(j)));
      for (Index x = 0; x < filters.columns; ++x) row[x] -= overlap * basis(j, x);
    }
    const auto length = static_cast<float>(std::sqrt(dot(row)));
    for (Index x = 0; x < filters.columns; ++x) row[x] /= length;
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

void simplify(View<float> patch, VariationState state, Buffer<float>& memory,
              const Execution& execution) {
  const double scale = total_variation(patch) / static_cast<double>(state.side);
  if (scale == 0) return;
  const Index plane = (state.side + 1) * state.stride;
  const Index size = 4 * plane + VariationState::kFilters * state.stride;
  std::fill_n(memory.reserve(size), size, 0.0F);
  state.patch = memory.data() + state.stride;
  state.ahead = state.patch + plane;
  state.flow_x = state.ahead + plane;
  state.flow_y = state.flow_x + plane;
  state.sums = memory.data() + 4 * plane;

  const View<float> scaled(state.patch, patch.shape(), state.stride);
  const double level = patch(0, 0);
  for (Index y = 0; y < state.side; ++y) {
    for (Index x = 0; x < state.side; ++x) {
      scaled(y, x) = static_cast<float>((patch(y, x) - level) / scale);
    }
  }
  // A first-order jet has many metamers that are nearly as simple as the best.
  const Index steps = state.order == 1 ? 2 * kStepsPerPixel : kStepsPerPixel;
  for (Index round = 0; round < state.side; ++round) {
    checkpoint(execution);
    const double progress = static_cast<double>(round) / static_cast<double>(state.side - 1);
    state.step = static_cast<float>(kFirstStep * std::pow(kLastStep / kFirstStep, progress));
    dispatch<VariationKernels>([&](auto kernels) { kernels.iterate(state, steps); });
  }
  for (Index y = 0; y < state.side; ++y) {
    for (Index x = 0; x < state.side; ++x) {
      patch(y, x) = static_cast<float>(level + scale * scaled(y, x));
    }
  }
}

}  // namespace

void minimise_total_variation(View<const double> filters, Stack<float> patches,
                              const Execution& execution) {
  require_metamer_problem(filters, patches);
  const Lease<VariationWorkspace> workspace;
  const Shape rows{VariationState::kFilters, round_up(filters.columns + 1, simd_lanes())};
  const View<float> basis(workspace->basis.reserve(rows.size()), rows);
  orthonormalise(filters, basis);
  const VariationState state{.side = filters.columns,
                             .stride = basis.stride,
                             .order = static_cast<int>(filters.rows - 1),
                             .basis = basis.data};
  auto& planes = workspace->planes;
  planes.resize(std::max<std::size_t>(planes.size(), worker_count(execution)));
  parallel_for(patches.planes, execution, [&](Index i, int worker) {
    simplify(patches[i], state, planes[worker], execution);
  });
}

}  // namespace striate
