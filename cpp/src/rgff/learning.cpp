// Section 5: from distances between filters to clusters of them.
#include <numeric>

#include "graph/spanning_tree.hpp"
#include "rgff/checks.hpp"
#include "rgff/sources.hpp"

namespace striate::rgff {
namespace {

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

// The hills of the spectrum are the parts, and the whole image is their only place. The filters'
// distances stand in for places: two filters overlap more if they rise and fall together.
std::vector<int> standard_cut(const Activity& activity, const FilterDistances& distances,
                              const std::vector<double>& shares) {
  const LogGaborBank& bank = activity.bank;
  const Index count = std::ssize(shares);
  Matrix filters(count, bank.filters());  // picks the active ones
  Matrix strengths(count, 1);
  Matrix spectrum(1, bank.filters());
  for (Index i = 0; i < count; ++i) {
    filters[i][distances.filters[i]] = 1;
    spectrum[0][distances.filters[i]] = strengths[i][0] = static_cast<float>(shares[i]);
  }
  const Matrix clumps = spectral_clumps(spectrum[0], bank, 0.7F);
  const Matrix hills = row_products(clumps, filters);
  Seams seams = measure_seams(filters, strengths, bank);
  for (Matrix* sums : {&seams.overlap, &seams.height}) {
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < count; ++j)
        (*sums)[i][j] /= static_cast<float>(1 + distances.view()(i, j));
    }
    *sums = row_products(product(hills, *sums), hills);
  }
  const Matrix powers = row_products(spectrum, clumps);
  const Matrix groups = transposed(product(group_parts(seams, powers[0], std::nullopt), hills));
  std::vector<int> labels(count);
  for (Index i = 0; i < count; ++i) {
    labels[i] = static_cast<int>(std::ranges::max_element(groups[i]) - groups[i].begin());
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
    labels = standard_cut(activity, distances, shares);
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
