// Section 6.3: the difference between a scene's patterns and an empty scene's.
#include "striate/vp.hpp"

#include "local/internal.hpp"
#include "rgff/checks.hpp"
#include "rgff/maps.hpp"

namespace striate::rgff {
namespace {

constexpr Index kBatchBytes = Index{256} << 20;
constexpr Index kLeastBatch = 4;

struct PatternWorkspace {
  Buffer<float> planes;
  Buffer<float> rows;
  std::vector<float> largest;
};

// A pattern's fixation points in the scene, and their disks.
struct Disks {
  std::vector<Point> points;
  std::vector<double> radii;
};

// The sums of saturated responses (equations 23 and 24) for some groups of filters, in one image.
class SaturatedPatterns {
 public:
  SaturatedPatterns(const BankPlan& plan, std::span<const std::vector<int>> groups,
                    std::span<const int> active, const Execution& execution)
      : groups_of_(plan.filters()), active_(active), execution_(execution) {
    for (Index group = 0; group < std::ssize(groups); ++group) {
      for (const int filter : groups[group]) groups_of_[filter].push_back(group);
    }
    const Shape shape = plan.shape();
    const Index planes = 2 * std::ssize(groups) + 2;
    planes_ = {workspace_->planes.reserve(planes * shape.size()), planes, shape};
    const Shape rows{2 * worker_count(execution), round_up(shape.columns, kMaxLanes)};
    rows_ = {workspace_->rows.reserve(rows.size()), rows};
  }

  void filter(const Spectrum& spectrum, double luminance) {
    const Index size = planes_.shape().size();
    parallel_for(planes_.planes - 1, execution_,
                 [&](Index plane, int) { std::fill_n(planes_[plane].data, size, 0.F); });
    // Equation 24 is tanh(z tau / 2).
    const auto gain = static_cast<float>(std::min(kTau / 2 * spectrum.scale() / luminance, 1e30));
    TileSink sink([&](const Tile& tile) { add_tile(tile, gain); });
    spectrum.stream({.energy = false,
                     .response = true,
                     .filters = active_,
                     .in_order = true,
                     .normalised = true},
                    sink, execution_);
  }

  // Equation 23 into the spare plane. Returns its largest value.
  float take_magnitude(Index group) {
    std::vector<float>& largest = workspace_->largest;
    largest.resize(spare().rows);
    for_rows([&](auto k, Index y, Index columns) {
      k.magnitude(even(group).row(y), odd(group).row(y), columns, spare().row(y));
      largest[y] = k.copy(spare().row(y), columns, spare().row(y)).largest;
    });
    return *std::max_element(largest.begin(), largest.end());
  }

  [[nodiscard]] View<const float> magnitude() const { return spare(); }

  // T1-T5 after take_magnitude. That is copied to `picture`, if given, and becomes equation 25.
  std::array<std::vector<float>, kFeatureCount> measure(Index group, const Disks& disks,
                                                        View<float> picture) {
    const View<float> shares = spare();
    for_rows([&](auto k, Index y, Index columns) {
      if (picture.data != nullptr) std::copy_n(spare().row(y), columns, picture.row(y));
      k.share(spare().row(y), total().row(y), static_cast<float>(kSigma * kSigma), columns,
              shares.row(y));
    });
    std::array<std::vector<float>, kFeatureCount> features;
    for (std::vector<float>& feature : features) feature.resize(disks.points.size());
    for (std::size_t p = 0; p < disks.points.size(); ++p) {
      const auto [y, x] = disks.points[p];
      features[0][p] = phase_of(even(group)(y, x), odd(group)(y, x));
      features[1][p] = shares(y, x);
    }
    measure_disks(shares, disks.points, disks.radii, features, execution_);
    return features;
  }

 private:
  [[nodiscard]] View<float> even(Index group) const { return planes_[2 * group]; }
  [[nodiscard]] View<float> odd(Index group) const { return planes_[2 * group + 1]; }
  [[nodiscard]] View<float> total() const { return planes_[planes_.planes - 2]; }
  [[nodiscard]] View<float> spare() const { return planes_[planes_.planes - 1]; }

  template <class Body>
  void for_rows(const Body& body) const {
    const Shape shape = planes_.shape();
    for_runs(shape.rows, rows_per_run(shape), execution_, [&](Index first, Index last, int) {
      for (Index y = first; y < last; ++y) {
        dispatch<Kernels>([&](auto k) { body(k, y, shape.columns); });
      }
    });
  }

  void add_tile(const Tile& tile, float gain) const {
    const std::vector<Index>& groups = groups_of_[tile.filter];
    const Index columns = tile.shape.columns;
    float* own_even = rows_.row(2 * tile.worker);
    float* own_odd = rows_.row(2 * tile.worker + 1);
    dispatch<Kernels>([&](auto k) {
      for (Index row = 0; row < tile.shape.rows; ++row) {
        const Index y = tile.top + row;
        const auto saturate = [&](float* even_sums, float* odd_sums) {
          k.saturate(tile.even.row(row), tile.odd.row(row), gain, columns, even_sums, odd_sums,
                     total().row(y));
        };
        if (groups.size() == 1) {
          saturate(even(groups[0]).row(y), odd(groups[0]).row(y));
          continue;
        }
        std::fill_n(own_even, 2 * rows_.stride, 0.F);
        saturate(own_even, own_odd);
        for (const Index group : groups) {
          k.add(own_even, columns, even(group).row(y));
          k.add(own_odd, columns, odd(group).row(y));
        }
      }
    });
  }

  std::vector<std::vector<Index>> groups_of_;
  std::span<const int> active_;
  const Execution& execution_;
  Lease<PatternWorkspace> workspace_;
  Stack<float> planes_;
  View<float> rows_;
};

std::vector<int> union_of(std::span<const std::vector<int>> groups, int filters) {
  std::vector<int> active;
  for (const std::vector<int>& group : groups) {
    require(!group.empty(), "a group has no filters");
    require_filters(group, filters);
    active.insert(active.end(), group.begin(), group.end());
  }
  std::sort(active.begin(), active.end());
  active.erase(std::unique(active.begin(), active.end()), active.end());
  return active;
}

// Max in equation 7, as published.
float largest_difference(std::span<const PatternDifference> patterns, int feature) {
  float largest = 0;
  for (const PatternDifference& pattern : patterns) {
    const std::vector<float>& values = pattern.scene[feature];
    const FeaturePair pair{values.data(), pattern.empty[feature].data(), feature == 0, 1};
    const auto difference = [&](auto k) { return k.largest_difference(pair, std::ssize(values)); };
    largest = std::max(largest, dispatch<Kernels>(difference));
  }
  return largest;
}

}  // namespace

std::vector<std::vector<int>> members(const Clusters& clusters) {
  std::vector<std::vector<int>> groups(clusters.count);
  for (int filter = 0; filter < std::ssize(clusters.labels); ++filter) {
    require(clusters.labels[filter] < clusters.count, "a label exceeds the number of clusters");
    if (clusters.labels[filter] >= 0) groups[clusters.labels[filter]].push_back(filter);
  }
  return groups;
}

std::vector<PatternDifference> compare_patterns(const Spectrum& scene, const Spectrum& empty,
                                                std::span<const std::vector<int>> groups,
                                                const Options& options, Stack<float> pictures,
                                                const Execution& execution) {
  const Shape shape = scene.plan().shape();
  const Index count = std::ssize(groups);
  require(empty.plan().shape() == shape, "the scene is ", shape, ", but the empty scene is ",
          empty.plan().shape());
  require(empty.plan().filters() == scene.plan().filters(), "both scenes must use one bank");
  require(pictures.planes == 0 || (pictures.planes == 2 * count && pictures.shape() == shape),
          "pictures needs two planes of ", shape, " for each group");
  require(!scene.constant() || empty.constant(),
          "the scene is constant and the empty scene is not; the one with the target comes first");
  require(count == 0 || scene.mean() > 0, "the scene's mean is ", scene.mean(),
          "; contrast needs luminances, whose mean is positive");
  const std::vector<int> active = union_of(groups, scene.plan().filters());

  std::vector<PatternDifference> differences(count);
  const auto picture = [&](Index plane) {
    return pictures.planes > 0 ? pictures[plane] : View<float>{};
  };
  const Index batch = std::max(kLeastBatch, kBatchBytes / (8 * shape.size()));
  for (Index first = 0; first < count; first += batch) {
    const Index size = std::min(batch, count - first);
    SaturatedPatterns patterns(scene.plan(), groups.subspan(first, size), active, execution);
    std::vector<Disks> disks(size);
    patterns.filter(scene, scene.mean());
    for (Index g = 0; g < size; ++g) {
      const float largest = patterns.take_magnitude(g);
      strong_peaks(patterns.magnitude(), largest, disks[g].points, execution);
      disks[g].radii.resize(disks[g].points.size());
      nearest_minima(patterns.magnitude(), disks[g].points, disks[g].radii, execution);
      differences[first + g].scene = patterns.measure(g, disks[g], picture(first + g));
    }
    patterns.filter(empty, scene.mean());
    for (Index g = 0; g < size; ++g) {
      patterns.take_magnitude(g);
      if (options.published()) {
        nearest_minima(patterns.magnitude(), disks[g].points, disks[g].radii, execution);
      }
      differences[first + g].empty = patterns.measure(g, disks[g], picture(count + first + g));
    }
  }
  return differences;
}

std::vector<double> pattern_contributions(std::span<const PatternDifference> patterns,
                                          const Options& options) {
  validate(options);
  const unsigned features = options.features.value_or(kAllFeatures);
  const double exponent = options.exponent.value_or(3);
  for (const PatternDifference& pattern : patterns) {
    for (int k = 0; k < kFeatureCount; ++k) {
      const std::size_t points = pattern.scene[0].size();
      require(points > 0 && pattern.scene[k].size() == points && pattern.empty[k].size() == points,
              "a pattern needs every feature at each of its points");
    }
  }
  std::array<float, kFeatureCount> weights{};
  for (int k = 0; k < kFeatureCount; ++k) {
    if (has_feature(features, k)) {
      weights[k] =
          reciprocal(options.published() ? largest_difference(patterns, k) : kFeatureUnits[k]);
    }
  }

  std::vector<double> contributions;
  for (const PatternDifference& pattern : patterns) {
    std::array<FeaturePair, kFeatureCount> pairs{};
    for (int k = 0; k < kFeatureCount; ++k) {
      pairs[k] = {pattern.scene[k].data(), pattern.empty[k].data(), k == 0, weights[k]};
    }
    const Index count = std::ssize(pattern.scene[0]);
    std::vector<float> strength(pattern.scene[1]);
    if (!options.published()) {
      for (Index p = 0; p < count; ++p) strength[p] += pattern.empty[1][p];
      pairs[0].factors = pairs[4].factors = strength.data();
    }
    const double sum = dispatch<Kernels>(
        [&](auto k) { return k.pool(pairs.data(), kFeatureCount, count, exponent); });
    const auto points = static_cast<double>(count);
    const double distance = options.published() ? std::pow(sum, 1 / exponent) / points
                                                : std::pow(sum / points, 1 / exponent);
    contributions.push_back(distance / static_cast<double>(patterns.size()));
  }
  return contributions;
}

}  // namespace striate::rgff
