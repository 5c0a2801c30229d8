// The deterministic cut. Every subtree of single linkage is a run of Prim's order, which its
// longest step divides in two.
#include <algorithm>
#include <cmath>

#include "cluster/spanning_tree.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// A subtree, followed down through the shedding of small groups until it forks or ends.
struct Branch {
  Index first = 0;
  Index last = 0;
  double birth = 0;
  double worth = -1;  // a few items lie close together by chance
  Index child = 0;    // the first of two, or 0
  bool divided = false;
};

// The position in (first, last) of the longest step; of equal ones, the most central.
Index longest_step(const std::vector<double>& steps, Index first, Index last) {
  const auto off_centre = [&](Index i) { return std::abs(2 * i - first - last); };
  Index best = first + 1;
  for (Index i = first + 2; i < last; ++i) {
    if (steps[i] > steps[best] || (steps[i] == steps[best] && off_centre(i) < off_centre(best))) {
      best = i;
    }
  }
  return best;
}

// Parents come before their children.
std::vector<Branch> grow_branches(const std::vector<double>& steps, GapCut cut,
                                  const Execution& execution) {
  std::vector<Branch> branches{{.last = std::ssize(steps)}};
  for (std::size_t b = 0; b < branches.size(); ++b) {
    Index first = branches[b].first;
    Index last = branches[b].last;
    const double birth = branches[b].birth;
    const auto credit = [&](Index members, double height) {
      const double ratio = height < birth ? height / birth : 1;
      if (b > 0) branches[b].worth += static_cast<double>(members) * (1 - cut.gap * ratio);
    };
    while (last - first > 1) {
      checkpoint(execution);
      const Index split = longest_step(steps, first, last);
      const Index smaller = std::min(split - first, last - split);
      if (smaller >= cut.min_size) {
        branches[b].child = std::ssize(branches);
        branches.push_back({first, split, steps[split]});
        branches.push_back({split, last, steps[split]});
      }
      if (smaller >= cut.min_size || last - first - smaller < cut.min_size) {
        credit(last - first, steps[split]);
        break;
      }
      credit(smaller, steps[split]);
      (smaller == split - first ? first : last) = split;
    }
  }
  return branches;
}

}  // namespace

int minimax_clusters(View<const double> distances, std::span<int> labels, GapCut cut,
                     const Execution& execution) {
  require_distances(distances, execution);
  const Index count = distances.rows;
  require(std::ssize(labels) == count, "there are ", count, " items, but ", labels.size(),
          " labels");
  require(cut.gap >= 1 && std::isfinite(cut.gap), "gap is ", cut.gap, "; it must be 1 or more");
  require(cut.min_size == 0 || cut.min_size >= 2, "min_size is ", cut.min_size,
          "; it must be 2 or more");
  if (cut.min_size == 0) {
    const auto half_root = static_cast<Index>(std::sqrt(static_cast<double>(count)) / 2);
    cut.min_size = std::max<Index>(2, 1 + half_root);
  }
  const PrimOrder order = prim_order(distances, 0, {}, execution);
  std::vector<Branch> branches = grow_branches(order.steps, cut, execution);
  for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
    const Index child = branch->child;
    const double below = child > 0 ? branches[child].worth + branches[child + 1].worth : 0;
    branch->divided = below > std::max(branch->worth, 0.0);
    branch->worth = std::max(branch->worth, below);
  }

  std::fill(labels.begin(), labels.end(), -1);
  for (std::vector<Index> open{0}; !open.empty();) {
    const Index index = open.back();
    open.pop_back();
    const Branch& branch = branches[index];
    if (branch.divided) {
      open.insert(open.end(), {branch.child, branch.child + 1});
      continue;
    }
    for (Index i = branch.first; i < branch.last; ++i) {
      labels[order.items[i]] = branch.worth > 0 ? static_cast<int>(index) : 0;
    }
  }
  attach_strays(distances, labels, execution);
  return renumber(labels);
}

}  // namespace striate
