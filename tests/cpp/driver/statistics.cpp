// Scenarios for peaks, disks, clusters and modes.
#include <algorithm>
#include <cmath>
#include <limits>

#include "striate/local.hpp"
#include "striate/minimax.hpp"
#include "striate/mode.hpp"
#include "trial.hpp"

namespace striate::driver {
namespace {

template <class T>
void measure_locally(Trial& trial) {
  const Shape shape = trial.shape();
  const auto values = trial.input<T>(shape, trial.content(shape));
  std::vector<Point> points;
  trial.call(Heap::untouched, [&](const Execution& how) { local_peaks(values, points, how); });
  for (const Point point : points) trial.record(point.row, point.column);

  points.resize(trial.between(0, 200));
  std::vector<double> radii;
  for (Point& point : points) {
    point = {trial.between(0, shape.rows - 1), trial.between(0, shape.columns - 1)};
    radii.push_back(trial.real(0, trial.one_in(20) ? 1000 : 12));
  }
  std::vector<double> distances(points.size());
  trial.call(Heap::untouched,
             [&](const Execution& how) { distance_to_minimum(values, points, distances, how); });
  trial.record_all(distances);

  std::vector<DiskStatistics> disks(points.size());
  trial.call(Heap::untouched,
             [&](const Execution& how) { disk_statistics(values, points, radii, disks, how); });
  for (const auto& disk : disks)
    trial.record(disk.mean, disk.deviation, disk.contrast, disk.entropy);
}

SCENARIO_OF(local) {
  trial.one_in(2) ? measure_locally<float>(trial) : measure_locally<double>(trial);
}

SCENARIO_OF(minimax) {
  const Index count = trial.shape().rows;
  const Shape square{count, count};
  std::vector<double> costs = trial.content(square);
  const double reach = trial.one_in(3) ? 0.3 : 1;
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) {
      double& cost = costs[i * count + j];
      if (cost > reach) cost = std::numeric_limits<double>::infinity();
      costs[j * count + i] = cost = i == j ? 0 : cost;
    }
  }
  const auto distances = trial.input<double>(square, costs);
  const auto paths = trial.output<double>(square);
  trial.call(Heap::used, [&](const Execution& how) { minimax_distances(distances, paths, how); });

  std::vector<int> labels(count);
  const Index min_size = trial.between(0, 4);
  trial.call(Heap::used,
             [&](const Execution& how) { minimax_clusters(distances, labels, min_size, how); });
  trial.record_all(labels);
  trial.call(Heap::used, [&](const Execution& how) { seeded_clusters(distances, labels, 7, how); });
  trial.record_all(labels);

  std::vector<double> sorted = trial.content({1, count});
  std::ranges::sort(sorted);
  trial.record(first_rise(sorted, natural_scale(sorted)));
}

template <class T>
void climb(Trial& trial) {
  ModeOptions options;
  options.pessimism = trial.real(1, 5);
  options.shrinkage = trial.real(0, 1);
  options.starts = trial.integer(1, 3);
  options.max_iterations = 20;
  if (trial.one_in(2)) options.largest_share = trial.real(0, 1);
  const Shape shape{
      samples_needed(options.pessimism) + trial.between(0, trial.one_in(8) ? 9000 : 300),
      trial.shape(1, 20).columns};
  if (trial.one_in(3)) options.metric.assign(shape.columns, 2);
  const auto samples = trial.input<T>(shape, trial.content(shape));
  Mode mode;
  const View<const T> pieces[] = {samples, samples};
  const bool twice = trial.one_in(3);
  trial.call(Heap::used, [&](const Execution& how) {
    mode = twice ? find_mode(pieces, options, how) : find_mode(samples, options, how);
  });
  trial.record_all(mode.weights);
  for (const Peak& peak : mode.peaks) {
    trial.record(peak.score, peak.effective_samples, peak.iterations, peak.converged);
    trial.record_all(peak.location);
    trial.record_all(peak.covariance);
  }
}

SCENARIO_OF(mode) { trial.one_in(2) ? climb<float>(trial) : climb<double>(trial); }

}  // namespace
}  // namespace striate::driver
