// The deterministic cut: subtrees of single linkage whose gap is too wide to be chance.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "graph/spanning_tree.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// The evidence, in nats, that a gap needs from its two sides together. The widest of n chance gaps
// reaches about ln n against each side. The margin holds false splits of Gaussian samples under 5%.
// It is widest on a line, where one long link is enough to part a sample.
double threshold(std::size_t items, double dimension) {
  return 2.5 * std::log(static_cast<double>(items)) + 3 / dimension;
}

// Among fewer items, a pair may be a cluster.
constexpr Index kFewItems = 10;

// The length up to which links are ties, as between copies of an item that differ by rounding.
// Ties are a thousand times shorter than the median of the other links. They must also leave enough
// distinct items to be clustered in turn, or a few far outliers would make ties of all the rest.
double tie_length(const std::vector<double>& steps) {
  std::vector<double> sorted(steps.begin() + 1, steps.end());
  std::erase(sorted, kFar);
  std::ranges::sort(sorted);
  const Index count = std::ssize(sorted);
  const auto largest_tied_set = [&](double length) {  // each set is a run of Prim's order
    Index largest = 0;
    Index run = 0;
    for (const double step : steps) largest = std::max(largest, run = step <= length ? run + 1 : 1);
    return largest;
  };
  for (Index last = count - kFewItems; last >= 0 && sorted[last] > 0; --last) {
    const bool negligible = sorted[last] < 1e-3 * sorted[(last + count) / 2];
    if (negligible && 4 * largest_tied_set(sorted[last]) <= count) return sorted[last];
  }
  return 0;
}

// The power of a distance that is proportional to the volume within it, from the ratios of
// second-nearest to nearest distances. It errs low, since curves and sheets are thinner from afar.
double dimension(View<const double> distances, double resolution) {
  double items = 0;
  double logs = 0;
  for (Index i = 0; i < distances.rows; i += ceil_div(distances.rows, 128)) {
    const auto least_above = [&](double floor) {
      double least = kFar;
      for (Index j = 0; j < distances.columns; ++j) {
        if (j != i && distances(i, j) > floor && distances(i, j) < least) least = distances(i, j);
      }
      return least;
    };
    const double nearest = least_above(resolution);
    const double second = least_above(nearest * (1 + 1e-6) + resolution);
    if (second == kFar) continue;
    items += 1;
    logs += std::log(second) - std::log(nearest);
  }
  // A handful of items cannot show that they lie on a line.
  const double least =
      std::clamp((kFewItems - 1.0) / static_cast<double>(distances.rows), 1.0, 1.5);
  return std::clamp(items > 0 ? 0.9 * items / logs : 1, least, 30.0);
}

// ln(1 + e^x)
double soft_plus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

// ln(e^a + e^b)
double log_sum(double a, double b) {
  return std::min(a, b) == -kFar ? std::max(a, b) : a + soft_plus(b - a);
}

// A subtree, which is a run of Prim's order.
struct Subtree {
  Index first = 0;
  Index size = 1;
  Index links = 0;            // of positive length
  double log_volume = -kFar;  // of the sum of their lengths to the power of the dimension
  double lengths = 0;         // their sum, in typical links
  double squares = 0;
  Index clustered = 0;  // members of significant subtrees
  std::array<Index, 2> children{};
  bool distinct = false;  // it is a cluster, unless it is divided
  bool divided = false;
};

class Tree {
 public:
  Tree(const std::vector<double>& steps, double dimension, Index min_size)
      : dimension_(dimension), min_size_(min_size), threshold_(threshold(steps.size(), dimension)) {
    const Index count = std::ssize(steps);
    std::vector<Index> by_length(count - 1);
    std::iota(by_length.begin(), by_length.end(), 1);
    std::sort(by_length.begin(), by_length.end(),
              [&](Index a, Index b) { return std::pair(steps[a], a) < std::pair(steps[b], b); });
    const auto positive = std::partition_point(by_length.begin(), by_length.end(),
                                               [&](Index i) { return steps[i] == 0; });
    const auto infinite =
        std::partition_point(positive, by_length.end(), [&](Index i) { return steps[i] < kFar; });
    if (positive != infinite) typical_ = steps[positive[(infinite - positive) / 2]];

    usual_copies_ =
        static_cast<double>(count) / static_cast<double>(by_length.end() - positive + 1);

    std::vector<Index> ending_at(count);  // the subtree, kept true at both ends of each run
    std::iota(ending_at.begin(), ending_at.end(), 0);
    for (Index i = 0; i < count; ++i) subtrees_.push_back({.first = i});
    for (const Index i : by_length) {
      const Subtree parent = join({ending_at[i - 1], ending_at[i]}, steps[i]);
      ending_at[parent.first] = ending_at[parent.first + parent.size - 1] = std::ssize(subtrees_);
      subtrees_.push_back(parent);
    }
  }

  // Labels the members of clusters, if there are several, and leaves the other items.
  void label(const std::vector<Index>& items, std::span<int> labels) const {
    for (const Subtree& parent : subtrees_) {
      for (const Index child : parent.children) {
        const Subtree& cluster = subtrees_[child];
        if (!parent.divided || cluster.divided || !cluster.distinct) continue;
        for (const Index item : std::span(items).subspan(cluster.first, cluster.size)) {
          labels[item] = static_cast<int>(cluster.first);
        }
      }
    }
  }

 private:
  // Among uniformly scattered items, links' volumes are about exponential. The chance that one
  // exceeds `gap`, given k others that sum to V, is then (1 + gap's volume / V)^-k.
  [[nodiscard]] double evidence(const Subtree& subtree, double gap) const {
    if (subtree.size < min_size_ || gap == 0) return 0;
    if (subtree.links == 0) {  // copies of one item: as close as items usually are
      const double copies = static_cast<double>(subtree.size) / usual_copies_ - 1;
      if (copies <= 0) return 0;
      return copies * soft_plus(dimension_ * std::log(gap / typical_) - std::log(copies));
    }
    const auto links = static_cast<double>(subtree.links);
    const double by_volume = links * soft_plus(dimension_ * std::log(gap) - subtree.log_volume);
    // Where the dimension is not the same everywhere, the links' own spread is the safer guide:
    // this is the evidence if they have an exponential tail.
    const double mean = subtree.lengths / links;
    const double spread = std::sqrt(std::max(0.0, subtree.squares / links - mean * mean));
    return std::fmin(by_volume, 1 + (gap / typical_ - mean) / spread);
  }

  Subtree join(std::array<Index, 2> children, double gap) {
    Subtree parent{.first = subtrees_[children[0]].first, .size = 0, .children = children};
    const std::array own{evidence(subtrees_[children[0]], gap),
                         evidence(subtrees_[children[1]], gap)};
    int distinct = 0;
    for (const int side : {0, 1}) {
      Subtree& child = subtrees_[children[side]];
      if (own[side] > threshold_) child.clustered = child.size;
      // A gap must be wide for each side by its own links. The thin tail of one cluster lies far
      // from its dense body, but not by the measure of the tail's own spacing.
      const bool supported = own[0] + own[1] > threshold_ || subtrees_[children[1 - side]].divided;
      child.distinct = gap == kFar || 2 * child.clustered >= child.size ||
                       (own[side] > threshold_ / 2 && supported);
      distinct += child.distinct;
      parent.size += child.size;
      parent.links += child.links;
      parent.lengths += child.lengths;
      parent.squares += child.squares;
      parent.clustered += child.clustered;
      parent.divided |= child.divided || distinct == 2;
      parent.log_volume = log_sum(parent.log_volume, child.log_volume);
    }
    if (gap > 0 && gap < kFar) {
      ++parent.links;
      parent.lengths += gap / typical_;
      parent.squares += std::pow(gap / typical_, 2);
      parent.log_volume = log_sum(parent.log_volume, dimension_ * std::log(gap));
    }
    return parent;
  }

  double dimension_;
  Index min_size_;
  double threshold_;
  double typical_ = 1;       // the median positive link
  double usual_copies_ = 1;  // items for each distinct one; only copies beyond these are evidence
  std::vector<Subtree> subtrees_;
};

// If nine in ten items have enough copies, labels each such set of copies; otherwise all items are
// one.
void label_copies(const PrimOrder& order, Index min_size, std::span<int> labels) {
  const Index count = std::ssize(labels);
  for (Index first = 0, last = 1; first < count; first = last++) {
    while (last < count && order.steps[last] == 0) ++last;
    if (last - first < min_size) continue;
    for (Index i = first; i < last; ++i) labels[order.items[i]] = static_cast<int>(first);
  }
  if (10 * std::ranges::count(labels, -1) > count) std::ranges::fill(labels, 0);
}

// Gives each item with a negative label that of its nearest labelled item, the nearest first.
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
      if (distance < stray.distance) stray = {stray.item, distance, labels[item]};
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

}  // namespace

int minimax_clusters(View<const double> distances, std::span<int> labels, Index min_size,
                     const Execution& execution) {
  require_distances(distances, execution);
  const Index count = distances.rows;
  require(std::ssize(labels) == count, "there are ", count, " items, but ", labels.size(),
          " labels");
  require(min_size == 0 || min_size >= 2, "min_size is ", min_size, "; it must be 2 or more");
  if (count == 0) return 0;

  PrimOrder order = prim_order(distances, 0, {}, execution);
  const double tie = tie_length(order.steps);
  std::ranges::replace_if(order.steps, [&](double step) { return step <= tie; }, 0.0);
  const double power = dimension(distances, 4 * tie);  // copies may lie a few ties apart
  const auto cut = [&](Index fewest) {
    std::ranges::fill(labels, -1);
    Tree(order.steps, power, fewest).label(order.items, labels);
  };
  const bool try_pairs = min_size == 0 && count < kFewItems;
  if (min_size == 0) min_size = 3;
  // Some close pairs turn up by chance, so pairs count only where the cut accounts for every item.
  if (try_pairs) cut(2);
  if (!try_pairs || std::ranges::min(labels) < 0) cut(min_size);
  if (*std::max_element(labels.begin(), labels.end()) < 0) {
    label_copies(order, try_pairs ? 2 : min_size, labels);
  }
  attach_strays(distances, labels, execution);
  return renumber(labels);
}

}  // namespace striate
