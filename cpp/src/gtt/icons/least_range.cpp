#include "gtt/icons/least_range.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/parallel.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

constexpr int kMostRangeSteps = 200;
constexpr Index kWeights = kIconFilters + RangeState::kPairs;

// Fills RangeState::filters with filters of unit length, and returns their lengths before.
std::array<double, kIconFilters> tabulate(const IconBasis& basis, double* table) {
  std::array<double, kIconFilters> lengths{};
  for (int i = 0; i <= basis.order; ++i) {
    const double* filter = basis.filter(i);
    lengths[i] = std::sqrt(std::inner_product(filter, filter + basis.side, filter, 0.0));
  }
  for (Index x = 0; x < basis.side; ++x, table += kWeights) {
    double* pair = table + kIconFilters;
    for (int i = 0; i < kIconFilters; ++i) {
      table[i] = i <= basis.order ? basis.filter(i)[x] / lengths[i] : 0;
      for (int j = 0; j <= i; ++j) *pair++ = table[i] * table[j];
    }
  }
  return lengths;
}

}  // namespace

void least_range(const IconBasis& basis, std::span<const IconJet> jets, float* icons,
                 const Execution& execution) {
  const Index lanes = range_lanes();
  const Index pixels = basis.side * basis.side;
  const Index vectors = kIconTerms + 3 + RangeState::kPlanes * pixels;
  const Buffer<double> memory(vectors * lanes + basis.side * kWeights);
  double* const direction = memory.data();
  double* const reach = direction + kIconTerms * lanes;
  double* const table = direction + vectors * lanes;
  const RangeState state{.side = basis.side,
                         .order = basis.order,
                         .filters = table,
                         .direction = direction,
                         .planes = reach + 3 * lanes,
                         .reach = reach,
                         .gap = reach + lanes,
                         .centring = reach + 2 * lanes};

  const auto lengths = tabulate(basis, table);
  std::array<double, kMaxLanes> sizes{};
  for (Index lane = 0; lane < lanes; ++lane) {
    IconJet jet{};
    for (int i = 0; i <= basis.order && lane < std::ssize(jets); ++i) {
      for (int j = i == 0 ? 1 : 0; i + j <= basis.order; ++j) {
        jet[jet_index(i, j)] = jets[lane][jet_index(i, j)] / (lengths[i] * lengths[j]);
      }
    }
    sizes[lane] = std::sqrt(std::inner_product(jet.begin(), jet.end(), jet.begin(), 0.0));
    for (int term = 0; term < kIconTerms; ++term) {  // a lane with nothing to do solves a slope
      direction[term * lanes + lane] = sizes[lane] > 0 ? jet[term] / sizes[lane] : term == 1;
    }
  }

  dispatch<RangeKernels>([&](auto k) {
    k.start(state);
    for (int step = 0; step < kMostRangeSteps && k.step(state); ++step) checkpoint(execution);
  });
  for (Index lane = 0; lane < std::ssize(jets); ++lane) {
    const double gain = sizes[lane] / reach[lane];
    for (Index i = 0; i < pixels; ++i) {
      icons[lane * pixels + i] = static_cast<float>(gain * state.planes[i * lanes + lane]);
    }
  }
}

}  // namespace striate
