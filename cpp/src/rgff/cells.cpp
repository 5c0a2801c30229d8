#include "rgff/cells.hpp"

#include <cmath>

#include "image/fill.hpp"
#include "image/plane.hpp"
#include "image/resample.hpp"
#include "rgff/kernels.hpp"
#include "runtime/parallel.hpp"

namespace striate::rgff {
namespace {

CellSpan cell_span(Index cell, Index cells, Index pixels) {
  const Index start = cell * pixels;  // in units of 1 / cells of a pixel
  const Index end = start + pixels;
  const Index first = start / cells;
  const Index last = (end - 1) / cells;
  const auto unit = static_cast<float>(cells);
  return {first, last, static_cast<float>(start - first * cells) / unit,
          static_cast<float>((last + 1) * cells - end) / unit};
}

// Sums each tile's power across the cells of its rows, and down them once a filter is whole. Tiles
// write to rows of their own, so the sums do not depend on the threads.
class PowerSink : public Sink {
 public:
  PowerSink(const BankPlan& plan, CellMeans& means, const Execution& execution)
      : means_(means),
        rows_(plan.shape().rows),
        stride_(round_up(rows_, kMaxLanes)),
        sums_(2 * worker_count(execution) * means.cells.columns * stride_),
        slots_(plan.filters()) {
    for (Index cell = 0; cell < means.cells.columns; ++cell) {
      across_.push_back(cell_span(cell, means.cells.columns, plan.shape().columns));
    }
  }

  void take(const Tile& tile) override {
    if (tile.top == 0) slots_[tile.filter] = tile.slot;
    View<float> sums = sums_of(tile.slot);
    sums.data += tile.top;
    dispatch<Kernels>([&](auto k) { k.pool_squares(tile.energy, across_.data(), sums); });
  }

  void finish(int filter) override {
    const View<float> sums = sums_of(slots_[filter]);
    const View<float> power(means_.power[filter].data(), means_.cells);
    for (Index cell = 0; cell < power.rows; ++cell) {
      const CellSpan span = cell_span(cell, power.rows, rows_);
      for (Index x = 0; x < power.columns; ++x) {
        float sum = -span.before * sums(x, span.first) - span.after * sums(x, span.last);
        for (Index y = span.first; y <= span.last; ++y) sum += sums(x, y);
        power(cell, x) = std::max(sum, 0.F);
      }
    }
  }

 private:
  // Transposed: a row for each column of cells.
  [[nodiscard]] View<float> sums_of(int slot) const {
    const Index columns = means_.cells.columns;
    return {&sums_[slot * columns * stride_], {columns, rows_}, stride_};
  }

  CellMeans& means_;
  Index rows_;
  Index stride_;
  Buffer<float> sums_;
  List<int> slots_;
  List<CellSpan> across_;
};

// A filled area has no texture, and would otherwise be found as a pattern of its own.
void bridge_missing(View<const std::uint8_t> present, CellMeans& means,
                    const Execution& execution) {
  const auto read = [&](Index y, View<float> row) {
    std::transform(present.row(y), present.row(y) + present.columns, row.data,
                   [](std::uint8_t real) { return real != 0 ? 1.F : 0.F; });
  };
  Plane<float> coverage(means.cells);
  resample(present.shape(), std::cref(read), std::array{coverage.view()}, execution);
  Plane<std::uint8_t> known(means.cells);
  for (Index i = 0; i < known.size(); ++i) known[i] = coverage[i] > 0.9F ? 1 : 0;
  if (std::count(&known[0], &known[0] + known.size(), 1) == 0) return;
  for (Matrix* maps : {&means.power, &means.tones, &means.palette}) {
    const View<float> rows = maps->view();
    fill_gaps({{rows.data, means.cells}, rows.rows, rows.stride}, known.view(), execution);
  }
}

}  // namespace

Shape cells_for(Shape image) {
  const double side = std::sqrt(static_cast<double>(image.size()));
  const double width = 8 * std::pow(std::max(1.0, side / 256), 2.0 / 3);
  const auto along = [&](Index pixels) {
    return std::max<Index>(1, std::llround(static_cast<double>(pixels) / width));
  };
  return {along(image.rows), along(image.columns)};
}

List<float> inner_weights(Shape cells) {
  const auto ramp = [](Index cell, Index count) {
    const float inset = static_cast<float>(std::min(cell, count - 1 - cell)) + 0.5F;
    return std::min(1.F, 5 * inset / static_cast<float>(count));
  };
  List<float> weights;
  for (Index y = 0; y < cells.rows; ++y) {
    for (Index x = 0; x < cells.columns; ++x) {
      weights.push_back(std::pow(ramp(y, cells.rows) * ramp(x, cells.columns), 3.F));
    }
  }
  return weights;
}

CellMeans measure_cells(const Spectrum& spectrum, const Image& image,
                        View<const std::uint8_t> present, const Execution& execution) {
  const BankPlan& plan = spectrum.plan();
  const Shape cells = cells_for(plan.shape());
  const double width =
      std::sqrt(static_cast<double>(plan.shape().size()) / static_cast<double>(cells.size()));
  CellMeans means{cells, width, Matrix(plan.filters(), cells.size()), {}, {}};
  PowerSink sink(plan, means, execution);
  spectrum.stream({.normalised = true, .energy_by_column = true}, sink, execution);
  measure_palette(image, means, execution);
  if (present.data != nullptr) bridge_missing(present, means, execution);

  double sum = 1e-20;
  for (Index f = 0; f < plan.filters(); ++f) sum += total(means.power[f]);
  const auto gain = static_cast<float>(static_cast<double>(plan.filters() * cells.size()) / sum);
  for (Index f = 0; f < plan.filters(); ++f) {
    // The floor keeps logarithms finite, and the fits clear of denormal numbers.
    for (float& power : means.power[f]) power = gain * std::max(power, 0.F) + 1e-6F;
  }
  return means;
}

}  // namespace striate::rgff
