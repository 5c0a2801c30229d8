// The minimax cost between two items is the longest step between them in Prim's order.
#include <algorithm>

#include "graph/spanning_tree.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {

void minimax_distances(View<const double> distances, View<double> out, const Execution& execution) {
  require_apart(distances, out);
  require_distances(distances, execution);
  require(out.shape() == distances.shape(), "out is ", out.shape(), ", not ", distances.shape());
  if (distances.rows == 0) return;
  const PrimOrder order = prim_order(distances, 0, {}, execution);
  for_rows(out.shape(), execution, [&](Index place, int) {
    double* costs = out.row(order.items[place]);
    double longest = costs[order.items[place]] = 0;
    for (Index later = place + 1; later < out.columns; ++later) {
      costs[order.items[later]] = longest = std::max(longest, order.steps[later]);
    }
    longest = 0;
    for (Index earlier = place - 1; earlier >= 0; --earlier) {
      costs[order.items[earlier]] = longest = std::max(longest, order.steps[earlier + 1]);
    }
  });
}

}  // namespace striate
