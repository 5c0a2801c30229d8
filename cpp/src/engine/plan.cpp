#include "engine/plan.hpp"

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

Index bytes_of_side(const Side& side) {
  Index total = bytes_of(side.roots);
  for (const auto& [key, grid] : side.grids) {
    total += bytes_of(grid.fft.twiddles, grid.fft.order, grid.starts, grid.weights);
  }
  return total;
}

}  // namespace

BankPlan::Tables::Tables(const LogGaborBank& settings, Shape size, bool on_grids,
                         const Execution& execution)
    : bank(settings),
      shape(size),
      sampled(on_grids),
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

  const auto axis = [&](Side& side, Band band) {
    const Index length = sampled ? sampled_length(side, band) : side.length;
    if (length == side.length) return Axis(side, band);
    return Axis(sampled_sides.try_emplace(length, length, bank.boundary).first->second, band, side);
  };
  passes.reserve(filters.size());
  for (int filter = 0; filter < bank.filters(); ++filter) {
    const int orientation = filter % bank.orientations;
    const int to_mirror =
        rows.mirrored && orientation > 0 ? bank.orientations - 2 * orientation : 0;
    if (to_mirror < 0) continue;
    passes.push_back({axis(rows, filters[filter].y), axis(columns, filters[filter].x), filter,
                      to_mirror > 0 ? filter + to_mirror : -1});
  }
}

BankPlan::BankPlan(const LogGaborBank& bank, Shape shape, const Execution& execution)
    : BankPlan(bank, shape, false, execution) {}

BankPlan BankPlan::sampled(const LogGaborBank& bank, Shape shape, const Execution& execution) {
  return {bank, shape, true, execution};
}

BankPlan::BankPlan(const LogGaborBank& bank, Shape shape, bool sampled,
                   const Execution& execution) {
  validate(bank);
  require_image_shape(shape);
  tables_ = std::make_shared<const Tables>(bank, shape, sampled, execution);
}

bool BankPlan::is_sampled() const { return tables_->sampled; }

const LogGaborBank& BankPlan::bank() const { return tables_->bank; }

Shape BankPlan::shape() const { return tables_->shape; }

Index BankPlan::bytes() const {
  Index total = tables_->polar.values.bytes() + bytes_of(tables_->filters, tables_->passes);
  for (const Pass& pass : tables_->passes) {
    total += bytes_of(pass.y.gather, pass.y.factors, pass.x.gather, pass.x.factors);
  }
  for (const auto& [length, side] : tables_->sampled_sides) total += bytes_of_side(side);
  return total + bytes_of_side(tables_->rows) + bytes_of_side(tables_->columns);
}

}  // namespace striate
