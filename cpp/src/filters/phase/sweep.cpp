#include "filters/phase/sweep.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "filters/phase/levels.hpp"
#include "filters/phase/noise.hpp"
#include "image/pixels.hpp"
#include "image/rectangles.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// The orientations that share their transforms: one, or a mirrored pair.
struct OrientationGroup {
  std::array<int, 2> orientations;
  int members;
};

template <class Use>
void for_orientation_groups(const BankPlan& plan, const Use& use) {
  const FilterSet& filters = plan.filter_set();
  for (int own = 0; own < plan.bank().orientations; ++own) {
    const int partner = filters.boundary() == Boundary::reflect ? filters.mirror_partner(own) : -1;
    if (partner < 0 || partner > own) use(OrientationGroup{{own, partner}, partner < 0 ? 1 : 2});
  }
}

// Calls use(member, worker, y, even, odd) for each row of `core`, at one scale of a group.
template <class Use>
void stream_rows(const Spectrum& spectrum, const OrientationGroup& group, int scale,
                 const Region& core, const Execution& execution, const Use& use) {
  struct RowSink final : Sink {
    RowSink(int first, const Region& rows, const Use& action)
        : first_filter(first), region(rows), use_row(action) {}

    void take(const Tile& tile) override {
      const Index end = std::min(tile.top + tile.shape.rows, bottom(region));
      for (Index y = std::max(tile.top, region.top); y < end; ++y) {
        use_row(tile.filter == first_filter ? 0 : 1, tile.worker, y - region.top,
                &tile.even(y - tile.top, region.left), &tile.odd(y - tile.top, region.left));
      }
    }

    int first_filter;
    const Region& region;
    const Use& use_row;
  };
  const int before = scale * spectrum.plan().bank().orientations;
  const std::array filters{before + group.orientations[0], before + group.orientations[1]};
  RowSink sink(filters[0], core, use);
  spectrum.stream({.energy = false,
                   .response = true,
                   .filters = std::span(filters).first(group.members),
                   .in_order = true,
                   .normalised = true},
                  sink, execution);
}

void require_core(const ImagePart& part) {
  const Region& core = part.core;
  require(core.top >= 0 && core.left >= 0 && core.shape.rows > 0 && core.shape.columns > 0 &&
              bottom(core) <= part.window.shape.rows && right(core) <= part.window.shape.columns,
          "the part's core is empty, or reaches outside its window");
  require(part.levels.low <= part.levels.high && part.levels.range >= 0,
          "the part's levels are not those of any image");
}

class PartSweep {
 public:
  PartSweep(const Spectrum& spectrum, const ImagePart& part, const PhaseMeasure& measure,
            const Execution& execution)
      : bank_(spectrum.plan().bank()),
        part_(part),
        measure_(measure),
        execution_(execution),
        spectrum_(spectrum),
        columns_(part.core.shape.columns),
        // An odd number of cache lines, or a row's many runs would compete for a few cache sets.
        stride_((ceil_div(columns_, kMaxLanes) | 1) * kMaxLanes),
        kept_runs_(measure.kept_runs(bank_.scales())),
        sums_size_(measure.sums() * stride_),
        coarsest_(2 * stride_ * worker_count(execution)),
        sums_(part.core.shape.rows * sums_size_),
        added_(part.core.shape.rows) {}

  [[nodiscard]] double scale() const { return spectrum_.scale(); }

  // Gives the measure all scales but the coarsest, and shows the finest to any `counter`.
  void keep_finer(const OrientationGroup& group, AmplitudeCounter* counter) {
    for (int member = 0; member < group.members; ++member) {
      kept_[member].reserve(part_.core.shape.rows * kept_runs_ * stride_);
    }
    for (int scale = 0; scale < bank_.scales() - 1; ++scale) {
      stream_rows(spectrum_, group, scale, part_.core, execution_,
                  [&](int member, int worker, Index y, const float* even, const float* odd) {
                    measure_.keep(scale, even, odd, kept(member, y));
                    if (scale == 0 && counter) counter->count(member, worker, y, even, odd);
                  });
    }
  }

  // Adds the group to the measure as its coarsest scale arrives. The core starts at (top, left).
  void complete(const OrientationGroup& group, const std::array<double, 2>& thresholds, Index top,
                Index left) {
    std::array<PhaseRow, 2> constants{};
    for (int member = 0; member < group.members; ++member) {
      constants[member] = row_constants(group.orientations[member], thresholds[member]);
    }
    stream_rows(spectrum_, group, bank_.scales() - 1, part_.core, execution_,
                [&](int member, int worker, Index y, const float* even, const float* odd) {
                  float* newest = &coarsest_[2 * stride_ * worker];
                  copy_parts(even, odd, {newest, {2, columns_}, stride_});
                  PhaseRow row = constants[member];
                  row.finer = kept(member, y).data;
                  row.coarsest = newest;
                  row.sums = &sums_[y * sums_size_];
                  row.first = added_[y] == 0;
                  row.last = ++added_[y] == bank_.orientations;
                  measure_.add(row, group.orientations[member], top + y, left);
                });
  }

 private:
  [[nodiscard]] View<float> kept(int member, Index y) const {
    return {&kept_[member][y * kept_runs_ * stride_], {kept_runs_, columns_}, stride_};
  }

  [[nodiscard]] PhaseRow row_constants(int orientation, double threshold) const {
    // A part may be far flatter than its image, or the image constant; float32 must hold both.
    const auto normalised = [&](double value) {
      return static_cast<float>(std::clamp(value / scale(), 1e-15, 1e15));
    };
    const double angle = std::numbers::pi * orientation / bank_.orientations;
    PhaseRow row{};
    row.stride = stride_;
    row.columns = columns_;
    row.scales = bank_.scales();
    row.orientations = bank_.orientations;
    row.angle = static_cast<float>(angle);
    row.cos = static_cast<float>(std::cos(angle));
    row.sin = static_cast<float>(std::sin(angle));
    row.threshold = normalised(threshold);
    row.floor = normalised(phase_floor(part_.levels));
    row.scale = static_cast<float>(std::min(scale(), 1e38));
    return row;
  }

  const LogGaborBank& bank_;
  const ImagePart& part_;
  const PhaseMeasure& measure_;
  const Execution& execution_;
  const Spectrum& spectrum_;
  Index columns_;
  Index stride_;  // between runs
  Index kept_runs_;
  Index sums_size_;  // floats for each row
  std::array<Buffer<float>, 2> kept_;
  Buffer<float> coarsest_;  // one row for each worker
  Buffer<float> sums_;
  List<int> added_;  // how many orientations each row's sums hold
};

}  // namespace

void copy_parts(const float* even, const float* odd, View<float> runs) {
  std::fill(std::copy_n(even, runs.columns, runs.row(0)), runs.row(1), 0.F);
  std::fill(std::copy_n(odd, runs.columns, runs.row(1)), runs.row(2), 0.F);
}

void require_phase_settings(const LogGaborBank& bank, const NoiseRule& noise, Shape shape) {
  require_within("scales", bank.scales(), 2, kMaxPhaseScales);
  require_within("orientations", bank.orientations, 2, 360);
  require(bank.angles.empty() && bank.sampling.stride == 1,
          "congruency and symmetry need evenly spaced orientations, and no stride");
  require_within("k", noise.k, 0, 1000);
  if (noise.mask.data != nullptr) require_mask(noise.mask, shape);
  require(noise.fixed.size() <= 1 || std::ssize(noise.fixed) == bank.orientations,
          "noise_threshold has ", noise.fixed.size(), " values; give one, or one for each of ",
          bank.orientations, " orientations");
  for (const double threshold : noise.fixed) require_within("noise_threshold", threshold, 0, 1e300);
  require(noise.used.empty() || std::ssize(noise.used) == bank.orientations, "there is room for ",
          noise.used.size(), " thresholds, and the bank has ", bank.orientations, " orientations");
}

void sweep_part(const BankPlan& plan, const ImagePart& part, const Spectrum* known,
                const NoiseRule& noise, const PhaseMeasure& measure, Index top, Index left,
                const Execution& execution) {
  require_core(part);
  const TamedSpectrum tamed(plan, part, known, execution);
  PartSweep sweep(tamed.spectrum(), part, measure, execution);
  std::optional<AmplitudeCounter> counter;
  if (noise.fixed.empty()) counter.emplace(part, noise.mask, sweep.scale(), execution);
  const auto threshold_of = [&](int member, int orientation) {
    if (!counter) return noise.fixed[orientation % noise.fixed.size()];
    List<std::int64_t> counts(kNoiseBins);
    counter->move_counts(member, counts.data());
    return noise_threshold(plan.bank(), part.levels, counts.data(), noise.k);
  };

  for_orientation_groups(plan, [&](const OrientationGroup& group) {
    checkpoint(execution);
    sweep.keep_finer(group, counter ? &*counter : nullptr);
    std::array<double, 2> thresholds{};
    for (int member = 0; member < group.members; ++member) {
      const int orientation = group.orientations[member];
      thresholds[member] = std::max(threshold_of(member, orientation), phase_floor(part.levels));
      if (!noise.used.empty()) noise.used[orientation] = thresholds[member];
    }
    sweep.complete(group, thresholds, top, left);
  });
}

std::pair<double, double> tally_noise(const BankPlan& plan, const ImagePart& part, Mask mask,
                                      View<std::int64_t> counts, const Execution& execution) {
  require_core(part);
  if (mask.data != nullptr) require_mask(mask, part.core.shape);
  require_planes(Stack(counts, 1, 0), 1, {plan.bank().orientations, kNoiseBins});
  const TamedSpectrum tamed(plan, part, nullptr, execution);
  AmplitudeCounter counter(part, mask, tamed.spectrum().scale(), execution);
  for_orientation_groups(plan, [&](const OrientationGroup& group) {
    stream_rows(tamed.spectrum(), group, 0, part.core, execution,
                [&](auto... row) { counter.count(row...); });
    for (int member = 0; member < group.members; ++member) {
      counter.move_counts(member, counts.row(group.orientations[member]));
    }
  });
  return tamed.extremes();
}

}  // namespace striate
