// The patterns on which the standard VP_T compares a pair of scenes.
#include "image/pixels.hpp"
#include "image/plane.hpp"
#include "rgff/measures.hpp"
#include "rgff/stages.hpp"
#include "target/vp_windows.hpp"

namespace striate::rgff {
namespace {

constexpr Index kRegularPoints = 2048;

// empty + k (scene - empty), less its mean, with k such that the largest change is one mean.
Plane<float> at_unit_contrast(const Image& scene, const Image& empty, const Execution& execution) {
  const Survey with = survey(scene, execution);
  const Survey without = survey(empty, execution);
  const double unit =
      std::max({without.mean, 1e-6 * with.scale, 1e-6 * (without.high - without.low)});
  const auto scene_gain = static_cast<float>(with.constant() ? 0 : with.scale / unit);
  const auto empty_gain = static_cast<float>(without.constant() ? 0 : without.scale / unit);
  const auto shift = static_cast<float>(std::clamp((with.mean - without.mean) / unit, -1e9, 1e9));

  const Shape shape = scene.shape;
  Plane<float> blend(shape);
  Plane<float> grounds(shape);
  List<float> largest(shape.rows);
  for_rows(shape, execution, [&](Index y, int) {
    float* change = &blend(y, 0);
    float* ground = &grounds(y, 0);
    read_row(scene, y, with, change);
    read_row(empty, y, without, ground);
    for (Index x = 0; x < shape.columns; ++x) ground[x] *= empty_gain;
    for (Index x = 0; x < shape.columns; ++x) change[x] = change[x] * scene_gain + shift;
    largest[y] = dispatch<Kernels>(
        [&](auto k) { return k.largest_difference({change, ground, false, 1}, shape.columns); });
  });
  const float gain = reciprocal(std::ranges::max(largest));
  for (Index i = 0; i < shape.size(); ++i) blend[i] = grounds[i] + gain * (blend[i] - grounds[i]);
  return blend;
}

std::vector<Point> regular_points(Shape shape) {
  const double spacing = std::sqrt(static_cast<double>(shape.size()) / kRegularPoints);
  const auto along = [&](Index side) {
    return std::clamp<Index>(std::llround(static_cast<double>(side) / spacing), 1, side);
  };
  const Shape cells{along(shape.rows), along(shape.columns)};
  std::vector<Point> points;
  for (Index y = 0; y < cells.rows; ++y) {
    for (Index x = 0; x < cells.columns; ++x) {
      points.push_back({(2 * y + 1) * shape.rows / (2 * cells.rows),
                        (2 * x + 1) * shape.columns / (2 * cells.columns)});
    }
  }
  return points;
}

}  // namespace

Clusters target_clusters(const BankPlan& plan, const Image& scene, const Image& empty,
                         const Execution& execution, Blank blank) {
  require_one_size(scene.shape, empty.shape, blank);
  const Spectrum spectrum(plan, at_unit_contrast(scene, empty, execution).view(), execution);

  // Points that are known beforehand save a pass through the bank.
  std::vector<Point> points = regular_points(scene.shape);
  const auto painted = [&](Point at) {
    return blank.data != nullptr && blank(at.row, at.column) != 0;
  };
  if (!std::ranges::all_of(points, painted)) std::erase_if(points, painted);
  const Index count = std::ssize(points);
  std::vector<float> energies(plan.filters() * count);
  const Activity activity = scan(spectrum, {.most = 1}, execution, [&](const EnergyMap& map) {
    for (Index p = 0; p < count; ++p) {
      energies[map.filter * count + p] = map.values(points[p].row, points[p].column);
    }
  });
  FeatureTable table{{active_filters(activity), points, {}, {}}, kEnergy, {}};
  for (const int filter : table.fixations.filters) {
    const auto first = energies.begin() + filter * count;
    table.values[1].insert(table.values[1].end(), first, first + count);
  }
  // Unlike fixation points, a grid also falls on blank places, whose shares must not count.
  normalise_energies(table.values[1], count, true);
  return cluster_filters(activity, filter_distances(table, {}, execution), {}, execution);
}

}  // namespace striate::rgff
