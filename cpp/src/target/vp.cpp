// Equations 23-25: the features of a scene's patterns, and of the same patterns in its empty scene.
#include "striate/vp.hpp"

#include "image/reductions.hpp"
#include "local/internal.hpp"
#include "rgff/checks.hpp"
#include "rgff/maps.hpp"
#include "rgff/measures.hpp"
#include "target/vp_kernels.hpp"
#include "target/vp_windows.hpp"

namespace striate::rgff {
namespace {

constexpr Index kBatchBytes = Index{256} << 20;
constexpr Index kLeastBatch = 3;

// The sums of saturated responses (equations 23 and 24) for some groups of filters, in one image.
// Magnitudes are summed over each group, or into one total for equation 25.
class SaturatedPatterns {
 public:
  SaturatedPatterns(const BankPlan& plan, std::span<const std::vector<int>> groups,
                    std::span<const int> active, bool one_total, const Execution& execution)
      : groups_(groups),
        groups_of_(plan.filters()),
        active_(active),
        one_total_(one_total),
        execution_(execution) {
    for (Index group = 0; group < std::ssize(groups); ++group) {
      for (const int filter : groups[group]) groups_of_[filter].push_back(group);
    }
    const Shape shape = plan.shape();
    const Index planes = one_total ? 2 * std::ssize(groups) + 2 : 3 * std::ssize(groups);
    planes_ = {memory_.reserve(planes * shape.size()), planes, shape};
  }

  void filter(const Spectrum& spectrum, double luminance) {
    const Index size = planes_.shape().size();
    parallel_for(planes_.planes - (one_total_ ? 1 : 0), execution_,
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

  // Equation 23. Returns its largest value.
  float magnitude(Index group, View<float> out) {
    List<float> largest(out.rows);
    for_rows(out.shape(), execution_, [&](Index y, int) {
      dispatch<VpKernels>([&](auto k) {
        k.magnitude(even(group).row(y), odd(group).row(y), out.columns, out.row(y));
      });
      largest[y] = peak_of(out.row(y), out.columns);
    });
    return *std::max_element(largest.begin(), largest.end());
  }

  [[nodiscard]] FeatureLists in_windows(Index group) const {
    return window_features({even(group), odd(group), total(group), std::ssize(groups_[group])},
                           execution_);
  }

  // T1-T5 as published. If there are no points yet, this image's peaks become them.
  FeatureLists at_points(Index group, std::vector<Point>& points) {
    const View<float> shares = planes_[planes_.planes - 1];
    const float largest = magnitude(group, shares);
    if (points.empty()) strong_peaks(shares, largest, points, execution_);
    std::vector<double> radii(points.size());
    nearest_minima<float>(shares, points, radii, execution_);
    for (Index i = 0; i < shares.shape().size(); ++i) {
      shares.data[i] /= total(group).data[i] + static_cast<float>(kSigma * kSigma);
    }
    FeatureLists features;
    for (std::vector<float>& feature : features) feature.resize(points.size());
    for (std::size_t p = 0; p < points.size(); ++p) {
      const auto [y, x] = points[p];
      features[0][p] = tangent_of(even(group)(y, x), odd(group)(y, x));
      features[1][p] = shares(y, x);
    }
    take_arctangents(features[0], execution_);
    measure_disks(shares, points, radii, features, execution_);
    return features;
  }

 private:
  [[nodiscard]] View<float> even(Index group) const { return planes_[2 * group]; }
  [[nodiscard]] View<float> odd(Index group) const { return planes_[2 * group + 1]; }
  [[nodiscard]] View<float> total(Index group) const {
    return planes_[2 * std::ssize(groups_) + (one_total_ ? 0 : group)];
  }

  void add_tile(const Tile& tile, float gain) const {
    const std::vector<Index>& groups = groups_of_[tile.filter];
    const Index columns = tile.shape.columns;
    // A filter that serves several groups is saturated once, into these rows.
    const Buffer<float> own(3 * columns);
    float* own_even = own.data();
    float* own_odd = own_even + columns;
    float* own_total = own_odd + columns;
    const auto add = [=](const float* from, float* to) {
      for (Index x = 0; x < columns; ++x) to[x] += from[x];
    };
    dispatch<VpKernels>([&](auto k) {
      for (Index row = 0; row < tile.shape.rows; ++row) {
        const Index y = tile.top + row;
        const auto saturate = [&](float* even_sums, float* odd_sums, float* totals) {
          k.saturate(tile.even.row(row), tile.odd.row(row), gain, columns, even_sums, odd_sums,
                     totals);
        };
        if (groups.size() == 1) {
          saturate(even(groups[0]).row(y), odd(groups[0]).row(y), total(groups[0]).row(y));
          continue;
        }
        std::fill_n(own_even, 3 * columns, 0.F);
        saturate(own_even, own_odd, one_total_ ? total(0).row(y) : own_total);
        for (const Index group : groups) {
          add(own_even, even(group).row(y));
          add(own_odd, odd(group).row(y));
          if (!one_total_) add(own_total, total(group).row(y));
        }
      }
    });
  }

  std::span<const std::vector<int>> groups_;
  std::vector<std::vector<Index>> groups_of_;
  std::span<const int> active_;
  bool one_total_;
  const Execution& execution_;
  Buffer<float> memory_;
  // Even and odd sums for each group, then the totals. The published method has one plane more,
  // for each pattern's share of the total.
  Stack<float> planes_;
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

// Takes the empty scene's spreads, and then pairs every feature but T2 by rank.
void pair_textures(PatternDifference& pattern, const WindowDeviation& unblanked,
                   const Execution& execution) {
  const WindowDeviation deviation = unblanked.around_target(pattern.scene[1], pattern.empty[1]);
  parallel_for(kFeatureCount, execution, [&](Index k, int) {
    pattern.spreads[k] = deviation(pattern.empty[k]);
    if (k == 1) return;  // T2, the energy
    std::sort(pattern.scene[k].begin(), pattern.scene[k].end());
    std::sort(pattern.empty[k].begin(), pattern.empty[k].end());
  });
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
                                                Blank blank, const Execution& execution) {
  const Shape shape = scene.plan().shape();
  const Index count = std::ssize(groups);
  require_one_size(shape, empty.plan().shape(), blank);
  require(empty.plan().filters() == scene.plan().filters(), "both scenes must use one bank");
  require(pictures.planes == 0 || (pictures.planes == 2 * count && pictures.shape() == shape),
          "pictures needs two planes of ", shape, " for each group");
  require(!scene.constant() || empty.constant(),
          "the scene is constant and the empty scene is not; the one with the target comes first");
  if (count > 0) require_luminance(scene.mean());
  const std::vector<int> active = union_of(groups, scene.plan().filters());

  std::vector<PatternDifference> differences(count);
  const Index batch = std::max(kLeastBatch, kBatchBytes / (12 * shape.size()));
  for (Index first = 0; first < count; first += batch) {
    const Index size = std::min(batch, count - first);
    SaturatedPatterns patterns(scene.plan(), groups.subspan(first, size), active,
                               options.published(), execution);
    std::vector<std::vector<Point>> points(size);
    for (const bool with_target : {true, false}) {
      patterns.filter(with_target ? scene : empty, scene.mean());
      for (Index g = 0; g < size; ++g) {
        if (pictures.planes > 0)
          patterns.magnitude(g, pictures[(with_target ? 0 : count) + first + g]);
        PatternDifference& difference = differences[first + g];
        (with_target ? difference.scene : difference.empty) =
            options.published() ? patterns.at_points(g, points[g]) : patterns.in_windows(g);
      }
    }
  }
  if (!options.published()) {
    const WindowDeviation deviation(blank, execution);
    for (PatternDifference& pattern : differences) pair_textures(pattern, deviation, execution);
  }
  return differences;
}

}  // namespace striate::rgff
