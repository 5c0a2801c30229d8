#include "filters/bank/plan.hpp"

#include <algorithm>

#include "runtime/require.hpp"

namespace striate {
namespace {

Band covering(const std::vector<Filter>& filters, Band Filter::* axis) {
  Band band;
  for (const Filter& filter : filters) {
    band = {std::min(band.low, (filter.*axis).low), std::max(band.high, (filter.*axis).high)};
  }
  return band;
}

template <class... Vectors>
Index bytes_of(const Vectors&... vectors) {
  return static_cast<Index>(((vectors.size() * sizeof vectors[0]) + ...));
}

}  // namespace

BankPlan::Tables::Tables(const LogGaborBank& settings, Shape size, const Execution& execution)
    : bank(settings),
      shape(size),
      rows(size.rows, bank.boundary),
      columns(size.columns, bank.boundary),
      forward_y(rows),
      forward_x(columns),
      polar({rows.period, columns.period}, execution),
      filters(make_filters(bank, polar.period)),
      whole{{rows, covering(filters, &Filter::y)}, {columns, covering(filters, &Filter::x)}} {
  const Index lanes = simd_lanes();
  slabs = rows.mirrored ? ceil_div(size.columns, 2 * lanes) : ceil_div(size.columns / 2 + 1, lanes);
  // One more element keeps slabs from sharing cache sets.
  slab_size = (round_up(size.rows, 2 * lanes) + 1) * 2 * lanes;

  passes.reserve(filters.size());
  for (int filter = 0; filter < bank.filters(); ++filter) {
    const int orientation = filter % bank.orientations;
    const int to_mirror =
        rows.mirrored && orientation > 0 ? bank.orientations - 2 * orientation : 0;
    if (to_mirror < 0) continue;
    passes.push_back({{rows, filters[filter].y},
                      {columns, filters[filter].x},
                      filter,
                      to_mirror > 0 ? filter + to_mirror : -1});
  }
}

BankPlan::BankPlan(const LogGaborBank& bank, Shape shape, const Execution& execution) {
  validate(bank);
  require_image_shape(shape);
  tables_ = std::make_shared<const Tables>(bank, shape, execution);
}

const LogGaborBank& BankPlan::bank() const { return tables_->bank; }

Shape BankPlan::shape() const { return tables_->shape; }

Index BankPlan::bytes() const {
  Index total = tables_->polar.values.bytes() + bytes_of(tables_->filters, tables_->passes);
  for (const Pass& pass : tables_->passes) {
    total += bytes_of(pass.y.gather, pass.y.factors, pass.x.gather, pass.x.factors);
  }
  for (const Side* side : {&tables_->rows, &tables_->columns}) {
    total += bytes_of(side->roots);
    for (const auto& [key, grid] : side->grids) {
      total += bytes_of(grid.fft.twiddles, grid.fft.order, grid.starts, grid.weights);
    }
  }
  return total;
}

}  // namespace striate
