// Minimax costs: between two places in Prim's order, the longest step.
#include <algorithm>

#include "graph/spanning_tree.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

constexpr Index kRun = 64;

// Sets costs[item] for the items at places in [first, last), from the one at `place`.
void spread(const PrimOrder& order, Index place, Index first, Index last, double* costs) {
  double longest = costs[order.items[place]] = 0;
  for (Index j = place + 1; j < last; ++j) {
    costs[order.items[j]] = longest = std::max(longest, order.steps[j]);
  }
  longest = 0;
  for (Index j = place; j > first; --j) {
    costs[order.items[j - 1]] = longest = std::max(longest, order.steps[j]);
  }
}

}  // namespace

void minimax_distances(View<const double> distances, View<double> out, const Execution& execution) {
  require_distances(distances, execution);
  require(out.shape() == distances.shape(), "out is ", out.shape(), ", not ", distances.shape());
  const Index count = distances.rows;
  const PrimOrder order = prim_order(distances, 0, {}, execution);
  // A path out of a run of places passes one of its ends. So the run's rows are each a maximum of
  // two shared ones, written in order, and only the costs within the run are scattered.
  for_runs(count, kRun, execution, [&](Index first, Index last, int) {
    const Lease<Buffer<double>> buffer;
    double* before = buffer->reserve(3 * count);
    double* after = before + count;
    double* within = after + count;
    std::fill_n(before, 2 * count, -1);
    spread(order, first, 0, first, before);
    spread(order, last - 1, last, count, after);
    for (Index place = first; place < last; ++place) {
      double* row = out.row(order.items[place]);
      spread(order, place, first, last, within);
      const RunEnds ends{before, after, within[order.items[first]], within[order.items[last - 1]]};
      dispatch<TreeKernels>([&](auto k) { k.through_ends(ends, count, row); });
      for (Index j = first; j < last; ++j) row[order.items[j]] = within[order.items[j]];
    }
  });
}

}  // namespace striate
