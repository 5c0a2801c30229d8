// Section 4.1: the features T1-T5 at the fixation points.
#include <numeric>

#include "image/plane.hpp"
#include "local/internal.hpp"
#include "rgff/checks.hpp"
#include "rgff/maps.hpp"
#include "rgff/measures.hpp"

namespace striate::rgff {
namespace {

// The points in order of their rows, so that a tile finds its own at once.
struct RowIndex {
  std::vector<Index> starts;
  std::vector<Index> order;
  std::vector<Point> points;

  RowIndex(std::span<const Point> unsorted, Index rows)
      : starts(rows + 2), order(unsorted.size()), points(unsorted.size()) {
    for (const Point point : unsorted) ++starts[point.row + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (Index p = 0; p < std::ssize(unsorted); ++p) {
      const Index place = starts[unsorted[p].row + 1]++;
      order[place] = p;
      points[place] = unsorted[p];
    }
  }
};

// Where a filter's values begin in each of the table's lists.
Index offset_of(const Fixations& fixations, int filter) {
  const auto place = std::lower_bound(fixations.filters.begin(), fixations.filters.end(), filter);
  return (place - fixations.filters.begin()) * std::ssize(fixations.points);
}

// Samples phase and raw energy, and sums the energy maps into `total` if it is given.
void sample(const Spectrum& spectrum, const RowIndex& index, FeatureTable& table, View<float> total,
            const Execution& execution) {
  std::vector<float>& phases = table.values[0];
  std::vector<float>& energies = table.values[1];
  TileSink sink([&](const Tile& tile) {
    const Index offset = offset_of(table.fixations, tile.filter);
    for (Index i = index.starts[tile.top]; i < index.starts[tile.top + tile.shape.rows]; ++i) {
      const Index y = index.points[i].row - tile.top;
      const Index x = index.points[i].column;
      const Index at = offset + index.order[i];
      if (!phases.empty()) phases[at] = tangent_of(tile.even(y, x), tile.odd(y, x));
      if (!energies.empty()) energies[at] = tile.energy(y, x);
    }
    for (Index y = 0; y < tile.shape.rows && total.data != nullptr; ++y) {
      dispatch<Kernels>(
          [&](auto k) { k.add(tile.energy.row(y), total.columns, total.row(tile.top + y)); });
    }
  });
  spectrum.stream({.response = !phases.empty(),
                   .filters = table.fixations.filters,
                   .in_order = total.data != nullptr,
                   .normalised = true},
                  sink, execution);
}

void sample_disks(const Spectrum& spectrum, const RowIndex& index, FeatureTable& table,
                  View<const float> total, const Execution& execution) {
  // Disks are visited row by row, which keeps their prefix sums in cache.
  const Index count = std::ssize(index.points);
  for_energy_maps(spectrum, table.fixations.filters, execution, [&](const EnergyMap& map) {
    const Buffer<float> memory(total.shape().size());
    const View<float> shares(memory.data(), total.shape());
    List<double> radii(count);
    std::array<std::vector<float>, kFeatureCount> by_row;
    for (int k = 2; k < kFeatureCount; ++k) by_row[k].resize(table.values[k].empty() ? 0 : count);
    for_runs(total.shape().size(), 1 << 17, execution, [&](Index first, Index last, int) {
      dispatch<Kernels>([&](auto k) {
        k.share(map.values.data + first, total.data + first, 0, last - first, shares.data + first);
      });
    });
    nearest_minima(map.values, index.points, radii, execution);
    measure_disks(shares, index.points, radii, by_row, execution);
    const Index offset = offset_of(table.fixations, map.filter);
    for (int k = 2; k < kFeatureCount; ++k) {
      for (Index i = 0; i < std::ssize(by_row[k]); ++i) {
        table.values[k][offset + index.order[i]] = by_row[k][i];
      }
    }
  });
}

// Equation 4, in place, for each filter's energies at `points` points.
void normalise_energies(std::vector<float>& energies, Index points) {
  List<float> totals(points);
  dispatch<Kernels>([&](auto k) {
    for (Index at = 0; at < std::ssize(energies); at += points) {
      k.add(&energies[at], points, totals.data());
    }
    for (Index at = 0; at < std::ssize(energies); at += points) {
      k.share(&energies[at], totals.data(), 0, points, &energies[at]);
    }
  });
}

}  // namespace

FeatureTable measure_features(const Spectrum& spectrum, const Fixations& fixations,
                              const Options& options, const Execution& execution) {
  validate(options);
  const Shape shape = spectrum.plan().shape();
  require_fixations(fixations);
  require_filters(fixations.filters, spectrum.plan().filters());
  require_inside(fixations.points, shape);
  FeatureTable table{fixations, options.chosen_features(), {}};
  if (fixations.filters.empty()) return table;
  for (int k = 0; k < kFeatureCount; ++k) {
    if (has_feature(table.features, k)) {
      table.values[k].resize(fixations.filters.size() * fixations.points.size());
    }
  }

  const RowIndex index(fixations.points, shape.rows);
  if ((table.features & (kDeviation | kContrast | kEntropy)) == 0) {
    sample(spectrum, index, table, {}, execution);
  } else {
    Plane<float> total(shape);
    sample(spectrum, index, table, total.view(), execution);
    sample_disks(spectrum, index, table, total.view(), execution);
  }
  take_arctangents(table.values[0], execution);
  normalise_energies(table.values[1], std::ssize(fixations.points));
  return table;
}

}  // namespace striate::rgff
