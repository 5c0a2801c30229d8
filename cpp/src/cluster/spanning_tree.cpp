#include "cluster/spanning_tree.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr double kFar = std::numeric_limits<double>::infinity();
constexpr double kDone = std::numeric_limits<double>::quiet_NaN();
constexpr Index kBlock = 64;

// The usual case, checked in blocks that stay in cache while they are read both ways.
bool exactly_valid(View<const double> distances, const Execution& execution) {
  const Index count = distances.rows;
  std::atomic<bool> valid = true;
  parallel_for(ceil_div(count, kBlock), execution, [&](Index block, int) {
    const Index top = block * kBlock;
    bool good = true;
    for (Index left = 0; left <= top; left += kBlock) {
      const Index right = std::min(count, left + kBlock);
      for (Index i = top; i < std::min(count, top + kBlock); ++i) {
        good &= distances(i, i) == 0;
        for (Index j = left; j < right; ++j) {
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

void attach_strays(View<const double> distances, std::span<int> labels,
                   const Execution& execution) {
  struct Stray {
    Index item;
    double distance;
    int label;
  };
  std::vector<Stray> strays;
  for (Index i = 0; i < distances.rows; ++i) {
    if (labels[i] < 0) strays.push_back({i, kFar, -1});
  }
  const auto offer = [&](Index item) {
    checkpoint(execution);
    for (Stray& stray : strays) {
      const double distance = distances(item, stray.item);
      if (distance < stray.distance || stray.label < 0)
        stray = {stray.item, distance, labels[item]};
    }
  };
  for (Index i = 0; i < distances.rows; ++i) {
    if (labels[i] >= 0) offer(i);
  }
  while (!strays.empty()) {
    const auto nearest = std::min_element(strays.begin(), strays.end(),
                                          [](auto& a, auto& b) { return a.distance < b.distance; });
    const Index item = nearest->item;
    labels[item] = std::max(nearest->label, 0);
    strays.erase(nearest);
    offer(item);
  }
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

void minimax_distances(View<const double> distances, View<double> out, const Execution& execution) {
  require_distances(distances, execution);
  require(out.shape() == distances.shape(), "out is ", out.shape(), ", not ", distances.shape());
  const Index count = distances.rows;
  const PrimOrder order = prim_order(distances, 0, {}, execution);
  parallel_for(ceil_div(count, kBlock), execution, [&](Index block, int) {
    for (Index i = block * kBlock; i < std::min(count, (block + 1) * kBlock); ++i) {
      double* row = out.row(order.items[i]);
      double longest = row[order.items[i]] = 0;
      for (Index j = i + 1; j < count; ++j) {
        row[order.items[j]] = longest = std::max(longest, order.steps[j]);
      }
      longest = 0;
      for (Index j = i; j > 0; --j) {
        row[order.items[j - 1]] = longest = std::max(longest, order.steps[j]);
      }
    }
  });
}

}  // namespace striate
