#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "striate/minimax.hpp"
#include "striate/patterns.hpp"
#include "striate/vp.hpp"

using namespace striate;
using namespace striate::rgff;

namespace {

constexpr Shape kShape{75, 101};

float upright(Index x) { return std::cos(0.5F * (static_cast<float>(x) + 0.5F)); }
float level(Index y) { return 0.5F * std::cos(0.3F * (static_cast<float>(y) + 0.5F)); }

std::vector<float> plaid(float strength) {
  std::vector<float> pixels;
  for (Index y = 0; y < kShape.rows; ++y) {
    for (Index x = 0; x < kShape.columns; ++x)
      pixels.push_back(9 + upright(x) + strength * level(y));
  }
  return pixels;
}

Clusters clusters_of(const Spectrum& spectrum, const Options& options) {
  const Activity activity = scan_filters(spectrum, options);
  const Fixations fixations = fixation_points(activity, active_filters(activity));
  const FeatureTable features = measure_features(spectrum, fixations, options);
  return cluster_filters(activity, filter_distances(features, options), options);
}

}  // namespace

TEST_CASE("the stages take a plaid apart") {
  const std::vector<float> pixels = plaid(1);
  const Image image(pixels.data(), kShape);
  const Spectrum spectrum(BankPlan({}, kShape), image);
  const Clusters clusters = clusters_of(spectrum, {});
  REQUIRE(clusters.count == 2);
  std::vector<float> memory(3 * kShape.size());
  const Stack<float> patterns(memory.data(), 2, kShape);
  const View<float> rest(memory.data() + 2 * kShape.size(), kShape);
  synthesise_patterns(spectrum, clusters, patterns);
  residual(image, patterns, rest);
  for (Index i = 20; i < 50; ++i) {
    CHECK(std::abs(patterns[0](i, i) - upright(i)) < 0.15);
    CHECK(std::abs(patterns[1](i, i) - level(i)) < 0.08);
    CHECK(std::abs(rest(i, i) - 9) < 0.2);
  }
}

TEST_CASE("a pattern model takes a plaid apart, and refuses outputs that do not fit") {
  const std::vector<float> pixels = plaid(1);
  const Image image(pixels.data(), kShape);
  const Spectrum spectrum(BankPlan(bank_for(kShape), kShape), image);
  const PatternModel model = find_patterns(spectrum, image);
  REQUIRE(model.count == 2);
  CHECK(model.arrangement == Arrangement::layers);
  std::vector<float> memory(4 * kShape.size());
  const Stack<float> presence(memory.data(), 2, kShape);
  const Stack<float> patterns(&memory[2 * kShape.size()], 2, kShape);
  map_presence(model, presence);
  synthesise_patterns(spectrum, model, presence, patterns);
  for (Index i = 20; i < 50; ++i) {
    CHECK(std::abs(patterns[0](i, i) - upright(i)) < 0.15);
    CHECK(std::abs(patterns[1](i, i) - level(i)) < 0.08);
    CHECK(presence[0](i, i) + presence[1](i, i) == doctest::Approx(1));
  }
  CHECK_THROWS_AS(map_presence(model, {memory.data(), 3, kShape}), std::invalid_argument);
  CHECK_THROWS_AS(synthesise_patterns(spectrum, model, presence, presence), std::invalid_argument);
  CHECK_THROWS_AS(find_patterns(spectrum, image, {.count = 0}), std::invalid_argument);
}

TEST_CASE("VP counts a change of light with the energy feature alone") {
  std::vector<float> shaded = plaid(1);
  const std::vector<float> plain = shaded;
  for (Index i = 0; i < kShape.size() / 2; ++i) shaded[i] *= 0.8F;
  const Image scene(shaded.data(), kShape);
  const Image empty(plain.data(), kShape);
  CHECK(light_contribution(empty, empty) == 0);
  CHECK(light_contribution(scene, empty) > 0);
  CHECK(light_contribution(scene, empty, {.features = kPhase}) == 0);
  CHECK(light_contribution(scene, empty, {.method = Method::published}) == 0);
}

TEST_CASE("VP is 0 for identical scenes, and positive otherwise") {
  const BankPlan plan({}, kShape);
  const Spectrum scene(plan, {plaid(1).data(), kShape});
  const Spectrum empty(plan, {plaid(0.5F).data(), kShape});
  for (const Method method : {Method::standard, Method::published}) {
    const Options options{.method = method};
    const auto vp = [&](const Spectrum& other) {
      const auto groups = members(clusters_of(scene, options));
      const auto shares =
          pattern_contributions(compare_patterns(scene, other, groups, options), options);
      return std::accumulate(shares.begin(), shares.end(), 0.0);
    };
    CHECK(vp(scene) == 0);
    CHECK(vp(empty) > 0);
  }
  const auto clusters = [&](float strength) {
    return target_clusters(plan, {plaid(strength).data(), kShape}, {plaid(0).data(), kShape});
  };
  CHECK(clusters(1).count > 0);
  CHECK(clusters(1).labels == clusters(0.1F).labels);
}

TEST_CASE("stages refuse results that do not fit, and can be cancelled") {
  const Spectrum spectrum(BankPlan({}, kShape), {plaid(1).data(), kShape});
  const Activity activity = scan_filters(spectrum);
  CHECK_THROWS_AS(fixation_points(activity, std::vector{3, 60}), std::invalid_argument);
  CHECK_THROWS_AS(fixation_points(activity, std::vector{3, 3}), std::invalid_argument);
  Fixations fixations = fixation_points(activity, active_filters(activity));
  const FeatureTable energies = measure_features(spectrum, fixations);
  CHECK_THROWS_AS(filter_distances(energies, {.features = kPhase}), std::invalid_argument);
  fixations.points[0].row = kShape.rows;
  CHECK_THROWS_AS(measure_features(spectrum, fixations), std::invalid_argument);
  CHECK_THROWS_AS(scan_filters(spectrum, {}, {.cancelled = [] { return true; }}), Cancelled);
}

TEST_CASE("peaks, minima and disks of a strided view") {
  constexpr Index kStride = 90;
  std::vector<float> memory(40 * kStride, 1e9F);
  const View<float> cone(memory.data(), {40, 70}, kStride);
  for (Index y = 0; y < cone.rows; ++y) {
    for (Index x = 0; x < cone.columns; ++x) cone(y, x) = static_cast<float>(y + x);
  }
  std::vector<Point> peaks;
  local_peaks(cone, peaks);
  CHECK(peaks == std::vector<Point>{{39, 69}});
  const std::vector<Point> points{{3, 4}, {20, 66}};
  std::vector<double> radii(2);
  distance_to_minimum(cone, points, radii);
  CHECK(radii == std::vector{5.0, std::sqrt(20.0 * 20 + 66 * 66)});
  std::vector<DiskStatistics> disks(2);
  disk_statistics(cone, points, std::vector{1.0, 1.0}, disks);
  CHECK(disks[1].mean == doctest::Approx(86));
  CHECK(disks[1].deviation == doctest::Approx(std::sqrt(0.8)));
}

TEST_CASE("minimax costs and both cuts find two groups on a line") {
  constexpr Index kCount = 20;
  const auto place = [](Index i) { return static_cast<double>(i < 10 ? i : i + 30); };
  std::vector<double> distances(kCount * kCount);
  for (Index i = 0; i < kCount * kCount; ++i)
    distances[i] = std::abs(place(i / kCount) - place(i % kCount));
  const View<const double> matrix(distances.data(), {kCount, kCount});
  std::vector<double> costs(distances.size());
  minimax_distances(matrix, {costs.data(), matrix.shape()});
  CHECK(costs[9] == 1);
  CHECK(costs[19] == 31);
  std::vector<int> expected(kCount, 1);
  std::fill_n(expected.begin(), 10, 0);
  std::vector<int> labels(kCount);
  CHECK(minimax_clusters(matrix, labels) == 2);
  CHECK(labels == expected);
  CHECK(seeded_clusters(matrix, labels, 7) == 2);
  CHECK(labels == expected);
  const std::vector<double> sorted{1, 1, 1, 1, 1, 9, 9, 9, 9};
  CHECK(first_rise(sorted, natural_scale(sorted)) == 4);
}
