// The paper's cut (section 5.1) and its appendix.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "graph/spanning_tree.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

enum class Kernel { gaussian, second_derivative };

void require_costs(std::span<const double> costs) {
  require(!costs.empty() && std::ssize(costs) <= kMaxSeededItems, "there are ", costs.size(),
          " costs; from 1 to ", kMaxSeededItems, " are allowed");
  const bool finite =
      std::all_of(costs.begin(), costs.end(), [](double c) { return std::isfinite(c); });
  require(finite && costs.front() >= 0 && std::is_sorted(costs.begin(), costs.end()),
          "costs must be finite, non-negative and sorted");
}

// In units of the largest cost, with the ends repeated. Differences from the centre keep a flat
// stretch exactly flat, although the kernel is cut at four scales.
std::vector<double> convolve(std::span<const double> costs, double scale, Kernel kernel) {
  const Index count = std::ssize(costs);
  const double unit = costs.back() > 0 ? costs.back() : 1;
  std::vector<double> result(count);
  double total = 1;
  for (Index step = 1; step <= std::lround(4 * scale); ++step) {
    const double squared = std::pow(static_cast<double>(step) / scale, 2);
    const double gaussian = std::exp(-0.5 * squared);
    const double tap = kernel == Kernel::gaussian ? gaussian : (squared - 1) * gaussian;
    total += 2 * gaussian;
    for (Index i = 0; i < count; ++i) {
      const double before = costs[std::max<Index>(i - step, 0)] - costs[i];
      result[i] += tap * (before + (costs[std::min(i + step, count - 1)] - costs[i]));
    }
  }
  for (Index i = 0; i < count; ++i) {
    result[i] = (result[i] / total + (kernel == Kernel::gaussian ? costs[i] : 0)) / unit;
  }
  return result;
}

double redundancy(const std::vector<double>& a, const std::vector<double>& b) {
  const auto dot = [](const auto& u, const auto& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

double scale_of(std::span<const double> costs, const Execution& execution) {
  if (costs.front() == costs.back()) return 1;
  const auto scale_at = [](Index level) { return 1 + 0.5 * static_cast<double>(level); };
  std::vector<double> smoothed = convolve(costs, 1, Kernel::gaussian);
  double earlier = 0;
  double previous = 0;
  for (Index level = 0; level + 2 <= std::ssize(costs); ++level) {
    checkpoint(execution);
    std::vector<double> next = convolve(costs, scale_at(level + 1), Kernel::gaussian);
    const double current = redundancy(smoothed, next);
    if (previous < earlier && previous < current) return scale_at(level - 1);
    earlier = std::exchange(previous, current);
    smoothed = std::move(next);
  }
  return 1;
}

}  // namespace

double natural_scale(std::span<const double> costs) {
  require_costs(costs);
  return scale_of(costs, {});
}

Index first_rise(std::span<const double> costs, double scale) {
  require_costs(costs);
  require_within("scale", scale, 0.5, kMaxSeededItems);
  const std::vector<double> curvature = convolve(costs, scale, Kernel::second_derivative);
  constexpr double kRounding = 1e-12;
  bool convex = false;
  for (Index i = 0; i < std::ssize(costs); ++i) {
    if (convex && curvature[i] < -kRounding) return i - 1;
    convex = convex || curvature[i] > kRounding;
  }
  return std::ssize(costs) - 1;
}

int seeded_clusters(View<const double> distances, std::span<int> labels, std::uint64_t seed,
                    const Execution& execution) {
  Index left = distances.rows;
  require(left <= kMaxSeededItems, "there are ", left, " items; the published cut takes at most ",
          kMaxSeededItems);
  require_distances(distances, execution);
  require(std::ssize(labels) == left, "there are ", left, " items, but ", labels.size(), " labels");
  std::fill(labels.begin(), labels.end(), -1);
  // Not runtime/random.hpp: users record seeds with published results, so the draws must not
  // change.
  std::mt19937_64 random(seed);
  for (int label = 0; left > 0; ++label) {
    Index start = -1;
    for (auto skip = static_cast<Index>(random() % static_cast<std::uint64_t>(left)); skip >= 0;) {
      if (labels[++start] < 0) --skip;
    }
    // Prim's order from `start` is already sorted by minimax cost. Its cost to itself is left out.
    const PrimOrder order = prim_order(distances, start, labels, execution);
    std::vector<double> costs;
    for (Index i = 1; i < left && std::isfinite(order.steps[i]); ++i) {
      costs.push_back(std::max(order.steps[i], costs.empty() ? 0 : costs.back()));
    }
    Index members = 1;
    if (!costs.empty()) {
      const double closeness = costs[first_rise(costs, scale_of(costs, execution))];  // equation 21
      members += std::upper_bound(costs.begin(), costs.end(), closeness) - costs.begin();
    }
    for (Index i = 0; i < members; ++i) labels[order.items[i]] = label;
    left -= members;
  }
  return renumber(labels);
}

}  // namespace striate
