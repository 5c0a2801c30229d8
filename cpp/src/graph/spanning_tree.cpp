#include "graph/spanning_tree.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kBlock = 64;

// The usual case, checked in blocks that stay in cache while they are read both ways.
bool exactly_valid(View<const double> distances, const Execution& execution) {
  const Index count = distances.rows;
  std::atomic<bool> valid = true;
  for_runs(count, kBlock, execution, [&](Index top, Index bottom, int) {
    bool good = true;
    for (Index left = 0; left <= top; left += kBlock) {
      for (Index i = top; i < bottom; ++i) {
        good &= distances(i, i) == 0;
        for (Index j = left; j < std::min(left + kBlock, i); ++j) {
          good &= distances(i, j) == distances(j, i) && distances(i, j) >= 0;
        }
      }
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
  struct Candidate {
    Index item;
    double step;  // from the nearest item reached so far
  };
  std::vector<Candidate> waiting;
  for (Index i = 0; i < distances.rows; ++i) {
    if (i != start && (labels.empty() || labels[i] < 0)) waiting.push_back({i, kFar});
  }
  PrimOrder order{{start}, {0}};
  while (!waiting.empty()) {
    if (waiting.size() % 256 == 0) checkpoint(execution);
    const double* row = distances.row(order.items.back());
    Index nearest = 0;
    double shortest = kFar;
    for (Index i = 0; i < std::ssize(waiting); ++i) {
      const double step = waiting[i].step = std::min(waiting[i].step, row[waiting[i].item]);
      if (step >= shortest) continue;
      shortest = step;
      nearest = i;
    }
    order.items.push_back(waiting[nearest].item);
    order.steps.push_back(std::max(shortest, 0.0));
    waiting.erase(waiting.begin() + nearest);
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
