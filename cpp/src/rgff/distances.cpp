// Section 4.2: the pooled distance between two filters.
#include <bit>
#include <numbers>

#include "rgff/checks.hpp"
#include "rgff/measures.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scratch.hpp"

namespace striate::rgff {
namespace {

// A feature that varies by much less than this share of its mean counts as constant. Otherwise the
// noise on a uniform grating would be magnified into differences between its filters.
constexpr double kLeastVariation = 0.1;

View<const float> feature_of(const FeatureTable& table, int k) {
  return {table.values[k].data(),
          {std::ssize(table.fixations.filters), std::ssize(table.fixations.points)}};
}

void standardise(const float* values, Index count, float* out) {
  double sum = 0;
  double squares = 0;
  for (Index p = 0; p < count; ++p) {
    sum += values[p];
    squares += static_cast<double>(values[p]) * values[p];
  }
  const double mean = sum / static_cast<double>(count);
  const double variance = std::max(0.0, squares / static_cast<double>(count) - mean * mean);
  const double spread = std::sqrt(variance + std::pow(kLeastVariation * mean, 2));
  const auto centre = static_cast<float>(mean);
  const auto gain = static_cast<float>(spread > 1e-30 ? 1 / spread : 0);
  for (Index p = 0; p < count; ++p) out[p] = (values[p] - centre) * gain;
}

void standard_distances(const FeatureTable& table, unsigned features, double exponent,
                        View<double> out, const Execution& execution) {
  // Each is the mean of difference ^ exponent between independent filters.
  const double pi = std::numbers::pi;
  const double of_phases = std::pow(pi / 2, exponent) / (exponent + 1);
  const double of_normals = std::pow(2, exponent) * std::tgamma((exponent + 1) / 2) / std::sqrt(pi);
  Buffer<float> buffer;
  for (int k = 0; k < kFeatureCount; ++k) {
    if (!has_feature(features, k)) continue;
    View<const float> values = feature_of(table, k);
    if (k > 0) {
      const View<float> scores(buffer.reserve(values.shape().size()), values.shape());
      parallel_for(values.rows, execution, [&](Index i, int) {
        standardise(values.row(i), values.columns, scores.row(i));
      });
      values = scores;
    }
    const double chance = (k == 0 ? of_phases : of_normals) * static_cast<double>(values.columns);
    parallel_for(values.rows, execution, [&](Index i, int) {
      for (Index j = 0; j < i; ++j) {
        const FeaturePair pair{values.row(i), values.row(j), k == 0, 1};
        out(i, j) += dispatch<Kernels>([&](auto kernels) {
                       return kernels.pool(&pair, 1, values.columns, exponent);
                     }) /
                     chance;
      }
    });
  }
  for (Index i = 0; i < out.rows; ++i) {
    for (Index j = 0; j < i; ++j) {
      out(i, j) = out(j, i) = std::pow(out(i, j) / std::popcount(features), 2 / exponent);
    }
  }
}

void published_distances(const FeatureTable& table, unsigned features, double exponent,
                         View<double> out, const Execution& execution) {
  const std::vector<Index>& starts = table.fixations.starts;
  const auto pair_at = [&](int k, Index p, Index q, float weight) {
    const View<const float> values = feature_of(table, k);
    return FeaturePair{&values(p, starts[p]), &values(q, starts[p]), k == 0, weight};
  };

  std::array<float, kFeatureCount> weights{};  // 1 / Max in equation 7
  for (int k = 0; k < kFeatureCount; ++k) {
    if (!has_feature(features, k)) continue;
    std::vector<float> largest(out.rows);
    parallel_for(out.rows, execution, [&](Index p, int) {
      for (Index q = 0; q < out.rows; ++q) {
        largest[p] = std::max(largest[p], dispatch<Kernels>([&](auto kernels) {
                                return kernels.largest_difference(pair_at(k, p, q, 1),
                                                                  starts[p + 1] - starts[p]);
                              }));
      }
    });
    weights[k] = reciprocal(*std::max_element(largest.begin(), largest.end()));
  }

  parallel_for(out.rows, execution, [&](Index p, int) {  // equation 11
    const Index count = starts[p + 1] - starts[p];
    const auto peaks = static_cast<double>(std::max(count, table.fixations.peak_counts[p]));
    for (Index q = 0; q < out.rows; ++q) {
      std::array<FeaturePair, kFeatureCount> pairs{};
      int used = 0;
      for (int k = 0; k < kFeatureCount; ++k) {
        if (has_feature(features, k)) pairs[used++] = pair_at(k, p, q, weights[k]);
      }
      const double sum = dispatch<Kernels>(
          [&](auto kernels) { return kernels.pool(pairs.data(), used, count, exponent); });
      out(p, q) = std::pow(sum * (peaks / static_cast<double>(count)), 1 / exponent) / peaks;
    }
  });
  for (Index p = 0; p < out.rows; ++p) {  // equation 10
    for (Index q = 0; q < p; ++q) {
      out(p, q) = out(q, p) = out(p, q) * out(p, q) + out(q, p) * out(q, p);
    }
  }
}

}  // namespace

FilterDistances filter_distances(const FeatureTable& table, const Options& options,
                                 const Execution& execution) {
  validate(options);
  if (options.published()) require_fixations(table.fixations);
  const unsigned features = options.chosen_features();
  for (int k = 0; k < kFeatureCount; ++k) {
    require(!has_feature(features, k) ||
                std::ssize(table.values[k]) == feature_of(table, k).shape().size(),
            "feature T", k + 1, " has not been measured");
  }
  const Index count = std::ssize(table.fixations.filters);
  FilterDistances distances{table.fixations.filters, std::vector<double>(count * count)};
  if (count == 0) return distances;
  require(!table.fixations.points.empty(), "there are no fixation points");
  const auto fill = options.published() ? published_distances : standard_distances;
  fill(table, features, options.chosen_exponent(), {distances.values.data(), {count, count}},
       execution);
  return distances;
}

}  // namespace striate::rgff
