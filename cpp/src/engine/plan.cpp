#include "engine/plan.hpp"

#include <algorithm>

#include "engine/kernel_passes.hpp"
#include "engine/synthesis.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// Reading a gain is quicker than computing it, while the gains can stay in the cache.
constexpr Index kMostStoredBytes = Index{20} << 20;

bool has_kernels(const FilterSet& filters) {
  require_within("the number of filters", filters.count(), 1, kMaxFilters);
  const bool first = filters.kernel(0).shape().size() > 0;
  for (int filter = 1; filter < filters.count(); ++filter) {
    require((filters.kernel(filter).shape().size() > 0) == first,
            "either all filters or none must have a kernel");
  }
  require(first || filters.boundary() != Boundary::mirror,
          "the mirror boundary is for kernels only");
  return first;
}

Passband whole_plane(Shape period) {
  return {{-period.rows / 2, period.rows / 2}, {-period.columns / 2, period.columns / 2}};
}

std::vector<Passband> checked_passbands(const FilterSet& filters) {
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

// A band that is cut off at the Nyquist frequency does not fade to nothing, so all of it is core.
Passband core_of(const BankPlan::Tables& plan, int filter) {
  const auto cut_off = [](Band band, Index period) {
    return std::max(band.high, -band.low) >= period / 2;
  };
  const Passband& whole = plan.passbands[filter];
  const bool abrupt = cut_off(whole.y, plan.rows.period) || cut_off(whole.x, plan.columns.period);
  return abrupt ? whole : plan.filters->core(filter);
}

void add_gain_passes(BankPlan::Tables& plan) {
  const auto axis = [&](Direction direction, Side& side, Band band, Band core) {
    const Index length = plan.sampled ? sampled_length(side, band) : side.length;
    if (length == side.length) return Axis(direction, side, band, core, side);
    const auto coarse = plan.sampled_sides.try_emplace(length, length, length, side.mirrored,
                                                       plan.filters->sampling());
    return Axis(direction, coarse.first->second, band, core, side);
  };
  for (int filter = 0; filter < plan.filters->count(); ++filter) {
    const int partner = plan.rows.mirrored ? plan.filters->mirror_partner(filter) : -1;
    if (partner >= 0 && partner < filter) continue;  // its pass gives this filter too
    const Passband core = core_of(plan, filter);
    Pass& pass = plan.passes.emplace_back(
        axis(Direction::down, plan.rows, plan.passbands[filter].y, core.y),
        axis(Direction::across, plan.columns, plan.passbands[filter].x, core.x), filter);
    pass.partner = partner;
    pass.mean_gain[0] = plan.filters->mean_gain(filter);
  }
}

void store_gains(BankPlan::Tables& plan, const Execution& execution) {
  Index floats = 0;
  for (const Pass& pass : plan.passes) floats += pass.slabs * pass.gains_size();
  if (floats * Index{sizeof(float)} > kMostStoredBytes) return;
  for (Pass& pass : plan.passes) pass.stored.reserve(pass.slabs * pass.gains_size());
  parallel_for(std::ssize(plan.passes), execution, [&](Index i, int) {
    SynthesisJob job{};
    job.plan = &plan;
    job.pass = &plan.passes[i];
    for (Index slab = 0; slab < job.pass->slabs; ++slab) {
      float* gains = &job.pass->stored[slab * job.pass->gains_size()];
      dispatch<SlabKernels>([&](auto kernels) { kernels.write_gains(job, slab, gains); });
    }
  });
}

Index slab_width(const Side& side) { return (side.mirrored ? 2 : 1) * Index{simd_lanes()}; }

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

FilterSet::FilterSet(Shape image, Boundary boundary, const Sampling& sampling)
    : shape_(image), boundary_(boundary), sampling_(sampling) {
  require_image_shape(image);
  validate(sampling);
}

FilterSet::~FilterSet() = default;

Passband FilterSet::passband(int /*filter*/) const { return whole_plane(period()); }

void validate(const Sampling& sampling) {
  require_within("tolerance", sampling.tolerance, 1e-4, 0.1);
  require_within("stride", sampling.stride, 1, 1024);
}

Pass::Pass(Axis down, Axis across, int first)
    : y(std::move(down)), x(std::move(across)), filter(first) {
  positive_slabs = x.band.high / slab_width(*x.side) + 1;
  slabs = positive_slabs + (x.band.low < 0 ? -x.band.low / slab_width(*x.side) + 1 : 0);
}

SlabPlace Pass::slab(Index index) const {
  const Index place = index < positive_slabs ? index : index - positive_slabs;
  return {place, place * slab_width(*x.side), index >= positive_slabs};
}

Index Pass::gains_size() const {
  return kernel_rows > 0 ? 2 * (kernel_rows + 1) * simd_lanes() : y.bins * slab_width(*x.side);
}

// Step 1.
BankPlan::Tables::Tables(std::shared_ptr<const FilterSet> set, bool on_grids,
                         const Execution& execution)
    : filters(std::move(set)),
      shape(filters->shape()),
      padded(has_kernels(*filters)),
      direct(padded && suits_direct(*filters)),
      transformed(padded ? padded_shape(*filters) : shape),
      passbands(padded ? std::vector{whole_plane(transformed)} : checked_passbands(*filters)),
      sampled(on_grids && !padded),
      rows(shape.rows, transformed.rows, !padded && filters->boundary() == Boundary::reflect,
           filters->sampling()),
      columns(shape.columns, transformed.columns, rows.mirrored, filters->sampling()),
      forward_y(rows),
      forward_x(columns),
      whole({Direction::down, rows, covering(passbands, &Passband::y), rows},
            {Direction::across, columns, covering(passbands, &Passband::x), columns}, 0) {
  require(!sampled || rows.stride == 1,
          "a sampled plan chooses its own grids, and takes no stride");
  const Index lanes = simd_lanes();
  slabs = ceil_div(rows.mirrored ? columns.length : columns.length / 2 + 1, slab_width(columns));
  // One more element keeps slabs from sharing cache sets.
  slab_size = (round_up(rows.length, 2 * lanes) + 1) * 2 * lanes;
  if (padded) {
    add_kernel_passes(*this, execution);
  } else {
    add_gain_passes(*this);
    store_gains(*this, execution);
  }
}

BankPlan::BankPlan(std::shared_ptr<const FilterSet> filters)
    : BankPlan(std::move(filters), false, {}) {}

BankPlan BankPlan::sampled(std::shared_ptr<const FilterSet> filters) {
  return {std::move(filters), true, {}};
}

BankPlan::BankPlan(std::shared_ptr<const FilterSet> filters, bool sampled,
                   const Execution& execution) {
  require(filters != nullptr, "the plan has no set of filters");
  tables_ = std::make_shared<const Tables>(std::move(filters), sampled, execution);
}

Shape BankPlan::output_shape() const { return {tables_->rows.outputs, tables_->columns.outputs}; }

bool BankPlan::is_sampled() const { return tables_->sampled; }

const FilterSet& BankPlan::filter_set() const { return *tables_->filters; }

Index BankPlan::bytes() const {
  Index total = filter_set().bytes() + bytes_of(tables_->passbands, tables_->passes);
  for (const Pass& pass : tables_->passes) {
    total +=
        bytes_of(pass.y.gather, pass.y.factors, pass.x.gather, pass.x.factors, pass.kernel_gather) +
        pass.stored.bytes();
  }
  for (const auto& [length, side] : tables_->sampled_sides) total += bytes_of_side(side);
  return total + bytes_of_side(tables_->rows) + bytes_of_side(tables_->columns);
}

}  // namespace striate
