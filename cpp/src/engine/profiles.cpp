// The engine on 1-D signals: steps 4 and 6 of plan.hpp fall away. A strip's lanes take any pairs of
// a signal and a filter, so that even one signal fills them.
#include <algorithm>
#include <array>

#include "engine/passes.hpp"
#include "image/pixels.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// A row for each filter, with its gain at ky = 0 for each bin of x.
View<const float> profile_gains(const BankPlan::Tables& plan, Buffer<float>& memory) {
  const Axis& x = plan.whole.x;
  const Shape shape{plan.filters->count(), x.bins};
  const View<float> gains(memory.reserve(shape.size()), shape);
  std::fill_n(gains.data, shape.size(), 0.F);
  for (int filter = 0; filter < gains.rows; ++filter) {
    const Band band = plan.passbands[filter].x;
    for (Index bin = 0, lanes = simd_lanes(); bin < x.bins; bin += lanes) {
      const bool negative = bin >= x.negatives;
      const Index column = negative ? bin - x.negatives : bin;
      if (column > (negative ? -band.low : band.high)) continue;
      plan.filters->add_gains(filter, 1, {0, column, false, negative},
                              {&gains(filter, bin), {1, lanes}});
    }
  }
  return gains;
}

using Levels = std::array<Survey, 2 * kMaxLanes>;

// Steps 2 and 3 for signals [first, last), which share one transform.
Levels analyse_profiles(const BankPlan::Tables& plan, Image signal, Index first, Index last,
                        float* slabs) {
  const Index element = 2 * Index{simd_lanes()};
  const Index stride = round_up(plan.shape.columns, kMaxLanes) + kMaxLanes;
  const Index part = element * plan.forward_x.room;
  const Buffer<float> lines(3 * part);
  std::fill_n(lines.data(), element * stride, 0.F);
  Levels levels;
  signal.data += first * signal.row_stride;
  signal.shape.rows = 1;
  for (Index i = 0; i < last - first; ++i, signal.data += signal.row_stride) {
    try {
      levels[i] = survey(signal, {.threads = 1});
      require_float_range(levels[i]);
    } catch (const std::invalid_argument& error) {
      refuse(error.what(), " (profile ", first + i, ")");
    }
    read_row(signal, 0, levels[i], &lines[i * stride]);
  }
  dispatch<AnalysisKernels>([&](auto kernels) {
    kernels.rows(plan.forward_x, {lines.data(), &lines[part], &lines[2 * part]}, stride, 0, slabs,
                 plan.slab_size);
  });
  return levels;
}

template <class T>
void fill_profiles(const BankPlan& planned, const Image& profiles, Stack<T> out,
                   const Execution& execution) {
  require_apart(profiles, out);
  constexpr bool kEnergy = std::is_same_v<T, float>;
  const BankPlan::Tables& plan = planned.tables();
  const Index filters = planned.filters();
  const Index outputs = plan.columns.outputs;
  require(!plan.padded && !plan.sampled, "profiles take neither kernels nor a sampled plan");
  require(plan.shape == Shape{1, profiles.shape.columns}, "the profiles have ",
          profiles.shape.columns, " samples, but the plan is for ", plan.shape);
  require_planes(out, profiles.shape.rows, {filters, outputs});
  Buffer<float> memory;
  const View<const float> gains = profile_gains(plan, memory);

  const Index lanes = simd_lanes();
  for_runs(profiles.shape.rows, 2 * lanes, execution, [&](Index first, Index last, int) {
    const Buffer<float> slabs(plan.slabs * plan.slab_size);
    const Levels levels = analyse_profiles(plan, profiles, first, last, slabs.data());
    const Buffer<float> strip(2 * lanes * plan.whole.x.bins);
    Buffer<float> work;
    const SynthesisScratch scratch(plan.whole, work);
    SynthesisJob job{};
    job.plan = &plan;
    job.pass = &plan.whole;
    job.slabs = slabs.data();
    job.energy = kEnergy;
    job.response = !kEnergy;
    job.scale = 1;
    job.strips = strip.data();

    for (Index top = 0; top < (last - first) * filters; top += lanes) {
      const Index rows = std::min(lanes, (last - first) * filters - top);
      ProfileLine lines[kMaxLanes];
      for (Index i = 0; i < rows; ++i) {
        const Index signal = (top + i) / filters;
        const auto filter = static_cast<int>((top + i) % filters);
        const double mean =
            levels[signal].mean / levels[signal].scale * plan.filters->mean_gain(filter);
        lines[i] = {signal, gains.row(filter), static_cast<float>(mean)};
      }
      dispatch<SlabKernels>([&](auto kernels) { kernels.filter_profiles(job, lines, rows); });
      dispatch<StripKernels>([&](auto kernels) {
        kernels.close_strips(job);
        kernels.invert_strip(job, scratch, 0);
        kernels.make_tile(job, scratch, 0);
      });
      for (Index i = 0; i < rows; ++i) {
        const TileRows& tile = scratch.tile;
        const auto scale = static_cast<float>(levels[lines[i].signal].scale);
        T* to = out[first + lines[i].signal].row((top + i) % filters);
        for (Index x = 0, at = i * tile.stride; x < outputs; ++x, ++at) {
          if constexpr (kEnergy) {
            to[x] = scale * tile.energy[at];
          } else {
            to[x] = {scale * tile.even[at], scale * tile.odd[at]};
          }
        }
      }
    }
  });
}

}  // namespace

void profile_responses(const BankPlan& plan, const Image& profiles, Stack<std::complex<float>> out,
                       const Execution& execution) {
  fill_profiles(plan, profiles, out, execution);
}

void profile_energy(const BankPlan& plan, const Image& profiles, Stack<float> out,
                    const Execution& execution) {
  fill_profiles(plan, profiles, out, execution);
}

}  // namespace striate
