// Section 5: from distances between filters to clusters of them.
#include <cmath>
#include <numeric>
#include <tuple>

#include "cluster/spanning_tree.hpp"
#include "rgff/checks.hpp"
#include "rgff/lattice.hpp"

namespace striate::rgff {
namespace {

// Powers over the median at the same scale.
constexpr double kFigure = 3;
constexpr double kFlank = 1.5;
// Distances; independent filters are about 1 apart.
constexpr double kCongruent = 0.4;
constexpr double kUnrelated = 0.8;
constexpr double kBandContrast = 0.05;
constexpr double kLeastStep = 0.02;  // keeps a gap between tiny distances from counting
// Shares of all active filters' power.
constexpr double kDominant = 0.8;
constexpr double kWeak = 0.12;
constexpr double kMinor = 0.05;
constexpr double kNegligible = 0.02;
// The most that a uniform texture's squared peak energy exceeds its mean by. Noise reaches 10.
constexpr double kUniformCrest = 3;
// A dip in power that parts two figures.
constexpr double kValley = 10;

// An oblique texture meets its own mirror image, or its far side, in a seam along the border.
bool peaks_at_border(const Activity& activity, int filter) {
  const std::vector<Point>& peaks = activity.filters[filter].peaks;
  if (peaks.empty()) return false;
  const auto [y, x] = peaks.front();
  const Index inset = std::min({y, x, activity.shape.rows - 1 - y, activity.shape.columns - 1 - x});
  return static_cast<double>(inset) <
         activity.bank.wavelengths[filter / activity.bank.orientations] / 4;
}

// Labels and indices here count active filters only. A negative label is a filter not yet placed.
class Grouping {
 public:
  Grouping(const Activity& activity, const FilterDistances& distances, const Execution& execution)
      : lattice_(activity.bank),
        orientations_(activity.bank.orientations),
        filters_(distances.filters),
        distances_(distances.view()),
        count_(distances_.rows),
        execution_(execution) {
    for (const int filter : filters_) {
      std::vector<double> ring(orientations_);
      for (int o = 0; o < orientations_; ++o) {
        ring[o] = activity.filters[filter - filter % orientations_ + o].power;
      }
      std::sort(ring.begin(), ring.end());
      medians_.push_back((ring[ring.size() / 2] + ring[(ring.size() - 1) / 2]) / 2);
      const FilterActivity& own = activity.filters[filter];
      powers_.push_back(own.power);
      at_border_.push_back(peaks_at_border(activity, filter));
      uniform_.push_back(own.peak * own.peak < kUniformCrest * own.power);
    }
    total_ = std::accumulate(powers_.begin(), powers_.end(), 0.0);
  }

  [[nodiscard]] std::vector<int> split() const {
    std::vector<int> labels = figures();
    add_flanks(labels);
    cut_ground(labels);
    absorb_skirts(labels);
    cut_bands(labels);
    return labels;
  }

  // Each label's share of the power.
  [[nodiscard]] std::vector<double> shares(const std::vector<int>& labels) const {
    std::vector<double> result(2 * count_ + 1);
    for (Index i = 0; i < count_; ++i) {
      if (labels[i] >= 0 && total_ > 0) result[labels[i]] += powers_[i] / total_;
    }
    return result;
  }

 private:
  [[nodiscard]] bool adjacent(Index i, Index j) const {
    return lattice_.adjacent(filters_[i], filters_[j]);
  }

  [[nodiscard]] bool spans_all_scales(const std::vector<Index>& members) const {
    std::vector<Index> counts(lattice_.rings());
    for (const Index i : members) ++counts[lattice_.ring(filters_[i])];
    const Index fewest = *std::min_element(counts.begin(), counts.end());
    return 2 * fewest * lattice_.rings() >= std::ssize(members);
  }

  // Filters above `prominence` times their scale's median power, strongest first.
  [[nodiscard]] std::vector<int> prominent(double prominence) const {
    std::vector<int> order;
    for (int i = 0; i < count_; ++i) {
      if (powers_[i] > prominence * medians_[i]) order.push_back(i);
    }
    std::sort(order.begin(), order.end(),
              [&](int a, int b) { return std::pair(-powers_[a], a) < std::pair(-powers_[b], b); });
    return order;
  }

  // Path steps among `members`. One that leaps across the spectrum costs as much as independence.
  [[nodiscard]] std::vector<double> steps(const std::vector<Index>& members) const {
    std::vector<double> result;
    for (const Index i : members) {
      for (const Index j : members) {
        result.push_back(i == j ? 0 : kLeastStep + distances_(i, j) + (adjacent(i, j) ? 0 : 1));
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<Index> with_label(const std::vector<int>& labels, int label) const {
    std::vector<Index> result;
    for (Index i = 0; i < count_; ++i) {
      if (labels[i] == label) result.push_back(i);
    }
    return result;
  }

  // Floods the prominent filters from the strongest down. A figure's label is its summit.
  [[nodiscard]] std::vector<int> figures() const {
    const std::vector<int> order = prominent(kFigure);
    std::vector<int> labels(count_, -1);
    for (auto next = order.begin(); next != order.end(); ++next) {
      const int i = *next;
      labels[i] = i;
      for (auto stronger = order.begin(); stronger != next; ++stronger) {
        // A uniform grating is everywhere, so its distances say nothing about where it is.
        const bool related = uniform_[*stronger] || distances_(i, *stronger) < kUnrelated;
        if (!related || !adjacent(i, *stronger)) continue;
        int low = labels[i];
        int high = labels[*stronger];
        if (powers_[low] > powers_[high]) std::swap(low, high);
        if (powers_[low] < kValley * powers_[i])
          std::replace(labels.begin(), labels.end(), low, high);
      }
    }
    const std::vector<double> share = shares(labels);
    for (int& label : labels) {
      if (label >= 0 && share[label] < kMinor) label = -1;
    }
    return labels;
  }

  // A less prominent filter joins the most congruent of the stronger figure filters beside it.
  void add_flanks(std::vector<int>& labels) const {
    for (const int i : prominent(kFlank)) {
      if (labels[i] >= 0) continue;
      double nearest = kCongruent;
      for (Index j = 0; j < count_; ++j) {
        if (labels[j] >= 0 && adjacent(i, j) && powers_[j] > powers_[i] &&
            distances_(i, j) < nearest) {
          nearest = distances_(i, j);
          labels[i] = labels[j];
        }
      }
    }
  }

  // The ground favours no orientation, so each of its clusters needs most of a ring's filters,
  // and more than one orientation has.
  void cut_ground(std::vector<int>& labels) const {
    const std::vector<Index> ground = with_label(labels, -1);
    const Index size = std::ssize(ground);
    std::vector<int> parts(size);
    minimax_clusters({steps(ground).data(), {size, size}}, parts,
                     {.min_size = std::max(lattice_.rings() + 1, (3 * orientations_ + 3) / 4)},
                     execution_);
    for (Index i = 0; i < size; ++i) labels[ground[i]] = static_cast<int>(count_) + parts[i];
  }

  // Twice the mean distance across a boundary between scales, less the means on either side.
  // Neighbours are left out, since their passbands overlap.
  [[nodiscard]] double band_contrast(const std::vector<Index>& members, int boundary) const {
    const auto coarse = [&](Index i) { return lattice_.ring(filters_[i]) >= boundary ? 1 : 0; };
    std::array<double, 3> sums{};
    std::array<double, 3> pairs{};
    std::array<double, 2> power{};
    for (const Index i : members) {
      power[coarse(i)] += powers_[i];
      for (const Index j : members) {
        if (adjacent(i, j)) continue;
        sums[coarse(i) + coarse(j)] += distances_(i, j);
        pairs[coarse(i) + coarse(j)] += 1;
      }
    }
    if (pairs[0] * pairs[1] * pairs[2] == 0) return 0;
    if (std::min(power[0], power[1]) < kMinor * total_) return 0;
    return 2 * sums[1] / pairs[1] - sums[0] / pairs[0] - sums[2] / pairs[2];
  }

  // In a photograph, edges chain all the scales together and leave no gap. A cluster that holds
  // nearly everything is therefore parted at its clearest boundary between scales, if it has one.
  void cut_bands(std::vector<int>& labels) const {
    const std::vector<double> share = shares(labels);
    const auto largest = std::max_element(share.begin(), share.end());
    const std::vector<Index> members =
        with_label(labels, static_cast<int>(largest - share.begin()));
    if (*largest < kDominant || !spans_all_scales(members)) return;
    int best = 0;
    double clearest = kBandContrast;
    for (int boundary = 1; boundary < lattice_.rings(); ++boundary) {
      const double contrast = band_contrast(members, boundary);
      if (contrast > clearest) std::tie(best, clearest) = std::pair(boundary, contrast);
    }
    for (const Index i : members) {
      if (lattice_.ring(filters_[i]) < best) labels[i] = static_cast<int>(2 * count_);
    }
  }

  // A weak cluster is no pattern of its own if nearly all of it is the skirt of stronger, congruent
  // neighbours, or a seam at the border. Its filters join the nearest.
  void absorb_skirts(std::vector<int>& labels) const {
    const std::vector<double> share = shares(labels);
    std::vector<int> own = labels;
    for (Index i = 0; i < count_; ++i) {
      if (at_border_[i] && !uniform_[i]) own[i] = -1;
      for (Index j = 0; j < count_; ++j) {
        if (share[labels[j]] > kWeak && adjacent(i, j) && powers_[j] > powers_[i] &&
            distances_(i, j) < kCongruent) {
          own[i] = -1;
        }
      }
    }
    const std::vector<double> unexplained = shares(own);
    for (int& label : labels) {
      if (share[label] < kWeak && unexplained[label] < kNegligible) label = -1;
    }
    std::vector<Index> all(count_);
    std::iota(all.begin(), all.end(), 0);
    attach_strays({steps(all).data(), distances_.shape()}, labels, execution_);
  }

  Lattice lattice_;
  int orientations_;
  const std::vector<int>& filters_;
  View<const double> distances_;
  Index count_;
  const Execution& execution_;
  std::vector<double> powers_;
  std::vector<double> medians_;
  std::vector<bool> uniform_;
  std::vector<bool> at_border_;
  double total_ = 0;
};

}  // namespace

Clusters cluster_filters(const Activity& activity, const FilterDistances& distances,
                         const Options& options, const Execution& execution) {
  require_activity(activity);
  require_filters(distances.filters, activity.bank.filters());
  require(std::ssize(distances.values) == distances.view().shape().size(),
          "the distances must cover each pair of their filters");
  require_distances(distances.view(), execution);
  Clusters clusters{std::vector<int>(activity.filters.size(), -1)};
  if (distances.filters.empty()) return clusters;

  const Grouping grouping(activity, distances, execution);
  std::vector<int> labels(distances.filters.size());
  if (options.published()) {
    seeded_clusters(distances.view(), labels, options.seed, execution);
  } else {
    labels = grouping.split();
  }

  clusters.count = renumber(labels);
  const std::vector<double> share = grouping.shares(labels);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    int rank = 0;
    for (int other = 0; other < clusters.count; ++other) {
      rank += std::pair(-share[other], other) < std::pair(-share[labels[i]], labels[i]);
    }
    clusters.labels[distances.filters[i]] = rank;
  }
  return clusters;
}

}  // namespace striate::rgff
