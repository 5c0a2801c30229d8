#include "graph/spanning_tree.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "runtime/scratch.hpp"

namespace striate {
namespace {

constexpr double kDone = std::numeric_limits<double>::quiet_NaN();
constexpr Index kBlock = 64;

// The usual case, checked in blocks that stay in cache while they are read both ways.
bool exactly_valid(View<const double> distances, const Execution& execution) {
  const Index count = distances.rows;
  std::atomic<bool> valid = true;
  for_runs(count, kBlock, execution, [&](Index top, Index bottom, int) {
    const Index rows = bottom - top;
    bool good = true;
    for (Index i = top; i < top + rows; ++i) good &= distances(i, i) == 0;
    for (Index left = 0; left <= top && good; left += kBlock) {
      const View<const double> part(&distances(top, left), {rows, std::min(kBlock, count - left)},
                                    distances.stride);
      good = dispatch<TreeKernels>([&](auto k) { return k.mirrored(part, &distances(left, top)); });
    }
    if (!good) valid = false;
  });
  return valid;
}

}  // namespace

void require_distances(View<const double> distances, const Execution& execution) {
  const Index count = distances.rows;
  require(distances.columns == count, "distances must be square, not ", distances.shape());
  require(count <= kMaxMinimaxItems, "there are ", count, " items; the limit is ",
          kMaxMinimaxItems);
  if (exactly_valid(distances, execution)) return;
  double slack = 0;
  for (Index i = 0; i < count; ++i) {
    checkpoint(execution);
    for (Index j = 0; j < count; ++j) {
      require(!std::isnan(distances(i, j)), "distances has a NaN at row ", i, ", column ", j);
      if (distances(i, j) < kFar) slack = std::max(slack, 1e-6 * distances(i, j));
    }
  }
  for (Index i = 0; i < count; ++i) {
    checkpoint(execution);
    require(std::abs(distances(i, i)) <= slack, "distances must have a zero diagonal, but row ", i,
            " has ", distances(i, i));
    for (Index j = 0; j < i; ++j) {
      const double here = distances(i, j);
      const double mirrored = distances(j, i);
      require(here >= -slack, "distances has a negative value at row ", i, ", column ", j);
      require(here == mirrored || std::abs(here - mirrored) <= slack,
              "distances must be symmetric, but row ", i, ", column ", j, " has ", here,
              " and its mirror has ", mirrored);
    }
  }
}

PrimOrder prim_order(View<const double> distances, Index start, std::span<const int> labels,
                     const Execution& execution) {
  const Index count = distances.rows;
  std::vector<double> keys(count, kFar);
  for (Index i = 0; i < std::ssize(labels); ++i) keys[i] = labels[i] < 0 ? kFar : kDone;
  PrimOrder order;
  for (Index item = start; item < count;) {
    if (order.items.size() % 256 == 255) checkpoint(execution);
    order.steps.push_back(item == start ? 0 : std::max(keys[item], 0.0));
    order.items.push_back(item);
    keys[item] = kDone;
    item = dispatch<TreeKernels>(
        [&](auto k) { return k.relax(distances.row(item), count, keys.data()); });
  }
  return order;
}

int renumber(std::span<int> labels) {
  if (labels.empty()) return 0;
  std::vector<int> numbers(*std::max_element(labels.begin(), labels.end()) + 1, -1);
  int count = 0;
  for (int& label : labels) {
    if (numbers[label] < 0) numbers[label] = count++;
    label = numbers[label];
  }
  return count;
}

}  // namespace striate
