// Section 5: from distances between filters to clusters of them.
#include <numeric>

#include "graph/spanning_tree.hpp"
#include "rgff/affinity.hpp"
#include "rgff/checks.hpp"

namespace striate::rgff {
namespace {

constexpr double kLeastShare = 0.03;  // of the power, for a pattern of its own
constexpr double kSeamCredit = 0.25;
// The most that a uniform grating's squared peak energy exceeds its mean by. Noise reaches 10.
constexpr double kUniformCrest = 3;
constexpr int kMostRounds = 8;

// An oblique texture meets its own mirror image, or its far side, in a seam along the border.
bool on_seam(const Activity& activity, int filter) {
  const FilterActivity& own = activity.filters[filter];
  if (own.peaks.empty() || own.peak * own.peak < kUniformCrest * own.power) return false;
  const auto [y, x] = own.peaks.front();
  const Index inset = std::min({y, x, activity.shape.rows - 1 - y, activity.shape.columns - 1 - x});
  return static_cast<double>(inset) <
         activity.bank.wavelengths[filter / activity.bank.orientations] / 4;
}

// Labels and indices in this file count active filters only.
std::vector<double> power_shares(const Activity& activity, std::span<const int> filters) {
  std::vector<double> shares;
  for (const int filter : filters)
    shares.push_back(std::max(activity.filters[filter].power, 1e-30));
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

std::vector<double> cluster_shares(std::span<const int> labels, std::span<const double> shares) {
  std::vector<double> sums(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) sums[labels[i]] += shares[i];
  return sums;
}

// Average linkage, weighted by power, for as long as two clusters attract.
std::vector<int> agglomerate(std::vector<double> affinity, std::vector<double> shares) {
  const auto count = static_cast<int>(shares.size());
  const View<double> mean(affinity.data(), {count, count});
  std::vector<int> labels(count);
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<int> open = labels;
  // Each cluster's favourite among the earlier ones. A merged cluster attracts no more than its
  // better part did, so only those that favoured a part must look again.
  std::vector<int> favourites(count);
  std::vector<double> pulls(count);
  const auto look = [&](int i) {
    pulls[i] = 0;
    for (auto j = open.begin(); *j != i; ++j) {
      if (mean(i, *j) <= pulls[i]) continue;
      pulls[i] = mean(i, *j);
      favourites[i] = *j;
    }
  };
  std::ranges::for_each(open, look);
  for (;;) {
    const int kept = std::ranges::max(open, {}, [&](int i) { return pulls[i]; });
    const int merged = favourites[kept];
    if (pulls[kept] <= 0) return labels;
    shares[kept] += shares[merged];
    for (const int k : open) {
      mean(kept, k) += (mean(merged, k) - mean(kept, k)) * shares[merged] / shares[kept];
      mean(k, kept) = mean(kept, k);
    }
    std::replace(labels.begin(), labels.end(), merged, kept);
    std::erase(open, merged);
    for (const int i : open) {
      if (i == kept || favourites[i] == kept || favourites[i] == merged) look(i);
    }
  }
}

// Moves each filter to the cluster that pulls it most, among those with enough credit to stay.
std::vector<int> reassigned(const std::vector<int>& labels, std::span<const double> affinity,
                            std::span<const double> shares, std::span<const double> credits) {
  const std::size_t count = labels.size();
  const std::vector<double> sums = cluster_shares(labels, credits);
  const double least = std::min(kLeastShare, *std::max_element(sums.begin(), sums.end()));
  std::vector<int> moved(count);
  std::vector<double> pulls(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < count; ++k) pulls[k] = sums[k] >= least ? 0 : -kFar;
    for (std::size_t j = 0; j < count; ++j) {
      if (j != i) pulls[labels[j]] += shares[j] * affinity[i * count + j];
    }
    moved[i] = static_cast<int>(std::max_element(pulls.begin(), pulls.end()) - pulls.begin());
  }
  return moved;
}

// Seeks the partition with the largest sum of share * share * affinity within its clusters.
std::vector<int> standard_cut(const Activity& activity, const FilterDistances& distances,
                              const std::vector<double>& shares, const Execution& execution) {
  const std::vector<double> affinity = affinities(activity, distances, shares, execution);
  std::vector<double> credits = shares;
  for (std::size_t i = 0; i < credits.size(); ++i) {
    if (on_seam(activity, distances.filters[i])) credits[i] *= kSeamCredit;
  }
  std::vector<int> labels = agglomerate(affinity, shares);
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<int> moved = reassigned(labels, affinity, shares, credits);
    if (moved == labels) break;
    labels = std::move(moved);
  }
  return labels;
}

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

  const std::vector<double> shares = power_shares(activity, distances.filters);
  std::vector<int> labels(shares.size());
  if (options.published()) {
    seeded_clusters(distances.view(), labels, options.seed, execution);
  } else {
    labels = standard_cut(activity, distances, shares, execution);
  }

  clusters.count = renumber(labels);
  const std::vector<double> share = cluster_shares(labels, shares);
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
