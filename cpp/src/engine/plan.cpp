#include "engine/plan.hpp"

#include <algorithm>

#include "runtime/require.hpp"

namespace striate {
namespace {

std::vector<Passband> checked_passbands(const FilterSet& filters) {
  require_within("the number of filters", filters.count(), 1, kMaxFilters);
  const auto fits = [](Band band, Index period) {
    return -period / 2 <= band.low && band.low <= 0 && 0 <= band.high && band.high <= period / 2;
  };
  std::vector<Passband> passbands;
  for (int filter = 0; filter < filters.count(); ++filter) {
    const auto [y, x] = passbands.emplace_back(filters.passband(filter));
    require(fits(y, filters.period().rows) && fits(x, filters.period().columns), "filter ", filter,
            " has a band that leaves out 0, or passes half the period");
    const int partner = filters.mirror_partner(filter);
    require(partner < 0 || (partner < filters.count() && partner != filter &&
                            filters.mirror_partner(partner) == filter),
            "filters ", filter, " and ", partner, " are not each other's mirror partners");
  }
  return passbands;
}

Band covering(const std::vector<Passband>& passbands, Band Passband::* axis) {
  Band band;
  for (const Passband& each : passbands) {
    band = {std::min(band.low, (each.*axis).low), std::max(band.high, (each.*axis).high)};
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

FilterSet::FilterSet(Shape image, Boundary boundary) : shape_(image), boundary_(boundary) {
  require_image_shape(image);
}

FilterSet::~FilterSet() = default;

// Step 1.
BankPlan::Tables::Tables(std::shared_ptr<const FilterSet> set, bool on_grids)
    : filters(std::move(set)),
      passbands(checked_passbands(*filters)),
      shape(filters->shape()),
      sampled(on_grids),
      rows(shape.rows, filters->boundary()),
      columns(shape.columns, filters->boundary()),
      forward_y(rows),
      forward_x(columns),
      whole{{rows, covering(passbands, &Passband::y)},
            {columns, covering(passbands, &Passband::x)}} {
  const Index lanes = simd_lanes();
  slabs =
      rows.mirrored ? ceil_div(shape.columns, 2 * lanes) : ceil_div(shape.columns / 2 + 1, lanes);
  // One more element keeps slabs from sharing cache sets.
  slab_size = (round_up(shape.rows, 2 * lanes) + 1) * 2 * lanes;

  const auto axis = [&](Side& side, Band band) {
    const Index length = sampled ? sampled_length(side, band) : side.length;
    if (length == side.length) return Axis(side, band);
    return Axis(sampled_sides.try_emplace(length, length, filters->boundary()).first->second, band,
                side);
  };
  for (int filter = 0; filter < filters->count(); ++filter) {
    const int partner = rows.mirrored ? filters->mirror_partner(filter) : -1;
    if (partner >= 0 && partner < filter) continue;  // its pass gives this filter too
    passes.push_back(
        {axis(rows, passbands[filter].y), axis(columns, passbands[filter].x), filter, partner});
  }
}

BankPlan::BankPlan(std::shared_ptr<const FilterSet> filters)
    : BankPlan(std::move(filters), false) {}

BankPlan BankPlan::sampled(std::shared_ptr<const FilterSet> filters) {
  return {std::move(filters), true};
}

BankPlan::BankPlan(std::shared_ptr<const FilterSet>&& filters, bool sampled) {
  require(filters != nullptr, "the plan has no set of filters");
  tables_ = std::make_shared<const Tables>(std::move(filters), sampled);
}

bool BankPlan::is_sampled() const { return tables_->sampled; }

const FilterSet& BankPlan::filter_set() const { return *tables_->filters; }

Index BankPlan::bytes() const {
  Index total = filter_set().bytes() + bytes_of(tables_->passbands, tables_->passes);
  for (const Pass& pass : tables_->passes) {
    total += bytes_of(pass.y.gather, pass.y.factors, pass.x.gather, pass.x.factors);
  }
  for (const auto& [length, side] : tables_->sampled_sides) total += bytes_of_side(side);
  return total + bytes_of_side(tables_->rows) + bytes_of_side(tables_->columns);
}

}  // namespace striate
