// Where each pattern is, pixel by pixel.
#include <limits>

#include "image/reductions.hpp"
#include "image/resample.hpp"
#include "rgff/cells.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "striate/patterns.hpp"

namespace striate::rgff {

void map_presence(const PatternModel& model, Stack<float> presence, const Execution& execution) {
  require_planes(presence, model.count, presence.shape());
  require(std::ssize(model.presence) == model.count * model.cells.size(),
          "the model needs a plane of cells for each pattern");
  const Stack<const float> coarse(model.presence.data(), model.count, model.cells);
  for (Index k = 0; k < model.count; ++k) resample(coarse[k], presence[k], execution);
}

void measure_presence(Stack<const float> patterns, Stack<float> presence,
                      const Execution& execution) {
  require_planes(presence, patterns.planes, patterns.shape());
  if (patterns.planes == 0) return;
  // Squares are taken in units of the largest value, so that they cannot overflow or vanish.
  float largest = std::numeric_limits<float>::min();
  for (Index k = 0; k < patterns.planes; ++k) {
    for (Index y = 0; y < patterns.shape().rows; ++y) {
      const std::span row(patterns[k].row(y), patterns.shape().columns);
      largest = std::max(largest, peak_of(row.data(), std::ssize(row)));
    }
  }
  const Shape cells = cells_for(patterns.shape());
  Matrix power(patterns.planes, cells.size());
  List<View<float>> planes;
  for (Index k = 0; k < patterns.planes; ++k) planes.emplace_back(power[k].data(), cells);
  const auto read = [&](Index y, View<float> rows) {
    for (Index k = 0; k < rows.rows; ++k) {
      const float* row = patterns[k].row(y);
      std::transform(
          row, row + patterns.shape().columns, rows.row(k),
          [gain = 1 / largest](float value) { return (gain * value) * (gain * value) + 1e-12F; });
    }
  };
  resample(patterns.shape(), std::cref(read), planes, execution);
  power = blurred(power, cells, 1);
  normalise_columns(power);
  for (Index k = 0; k < power.rows(); ++k)
    resample({power[k].data(), cells}, presence[k], execution);
}

void map_regions(Stack<const float> presence, View<std::int32_t> regions,
                 const Execution& execution) {
  require_planes(Stack(regions, 1, 0), 1, presence.planes > 0 ? presence.shape() : regions.shape());
  require_image_shape(regions.shape());
  const Index columns = regions.columns;
  const Buffer<float> memory(worker_count(execution) * columns);
  for_rows(regions.shape(), execution, [&](Index y, int worker) {
    float* most = &memory[worker * columns];
    std::int32_t* labels = regions.row(y);
    std::fill_n(most, columns, -1.F);
    std::fill_n(labels, columns, -1);
    for (std::int32_t k = 0; k < presence.planes; ++k) {
      const float* row = presence[k].row(y);
      // Labels only rise, so a maximum can stand for a branch, and the loop is vectorised.
      for (Index x = 0; x < columns; ++x)
        labels[x] = std::max(labels[x], row[x] > most[x] ? k : -1);
      for (Index x = 0; x < columns; ++x) most[x] = std::max(most[x], row[x]);
    }
  });
}

}  // namespace striate::rgff
