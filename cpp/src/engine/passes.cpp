#include "engine/passes.hpp"

#include <algorithm>
#include <bitset>

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// While they fit in this, each worker has strips of its own and takes whole passes, so that no
// data crosses between cores. Past it they share one set, which bounds the memory.
constexpr Index kPrivateStripBytes = Index{320} << 20;

constexpr Index kCachedStripFloats = Index{1} << 18;
constexpr int kAllWorkers = -1;  // the owner of a pass whose lines all workers share

class PassRunner {
 public:
  PassRunner(std::span<const Pass> passes, bool share_rows, Sink& sink, const Execution& execution)
      : sink_(sink), execution_(execution) {
    for (const Pass& pass : passes) {
      bins_ = std::max(bins_, pass.y.bins);
      points_ = std::max({points_, pass.y.grid->fft.size + kTaps, pass.x.grid->fft.size + kTaps});
      strips_size_ = std::max(strips_size_, strips(pass) * strip_size(pass));
      stride_ = std::max(stride_, (ceil_div(pass.x.side->length, kMaxLanes) | 1) * kMaxLanes);
    }
    const Index workers = worker_count(execution);
    whole_passes_ = !share_rows && workers > 1 && std::ssize(passes) >= 2 * workers &&
                    workers * strips_size_ * Index{sizeof(float)} <= kPrivateStripBytes;
    scratch_size_ = round_up(2 * lanes_ * (2 * bins_ + points_) + 3 * lanes_ * stride_, kMaxLanes);
    scratch_.reserve(workers * scratch_size_);
    strips_.reserve((whole_passes_ ? workers : 1) * strips_size_);
  }

  // Calls run_pass(index, owner) for each; the owner is one worker, or kAllWorkers.
  template <class RunPass>
  void for_passes(Index count, const RunPass& run_pass) const {
    if (whole_passes_) return parallel_for(count, execution_, run_pass);
    for (Index index = 0; index < count; ++index) {
      if (index % 16 == 0) checkpoint(execution_);  // for images too small to have any in a pass
      run_pass(index, kAllWorkers);
    }
  }

  // `filters` label the tiles of the period's two halves; a negative one is not wanted.
  void run(SynthesisJob job, const int (&filters)[2], int owner) const {
    const Axis& x = job.pass->x;
    job.strips = strips_.data() + std::max(owner, 0) * strips_size_;
    job.strip_size = strip_size(*job.pass);
    job.prefetch = strips(*job.pass) * job.strip_size > kCachedStripFloats;
    const Index slab_width = x.side->mirrored ? 2 * lanes_ : lanes_;
    const Index positive = x.band.high / slab_width + 1;
    const Index negative = x.band.low < 0 ? -x.band.low / slab_width + 1 : 0;

    dispatch<SynthesisKernels>([&](auto kernels) {
      // Steps 5 and 6.
      for_lines(positive + negative, job.pass->y.side->length, [&](Index i, int worker) {
        kernels.invert_slab(job, scratch(std::max(owner, worker)), i < positive ? i : i - positive,
                            i >= positive);
      });
      // Steps 7 to 9.
      for_lines(strips(*job.pass), x.side->length, [&](Index strip, int worker) {
        worker = std::max(owner, worker);
        const SynthesisScratch own = scratch(worker);
        kernels.invert_strip(job, own, strip);
        for (int half = 0; half < 2; ++half) {
          if (filters[half] < 0) continue;
          kernels.make_tiles(job, own, half == 1);
          Tile made = tile(job, own, strip * lanes_);
          made.filter = filters[half];
          made.worker = worker;
          made.slot = 2 * std::max(owner, 0) + half;
          sink_.take(made);
        }
      });
    });
    for (const int filter : filters) {
      if (filter >= 0) sink_.finish(filter);
    }
  }

 private:
  // A parallel_for over blocks of lines, with short ones grouped so that a task outweighs its cost.
  template <class Body>
  void for_lines(Index count, Index length, const Body& body) const {
    const Index group = ceil_div(8192, lanes_ * length);
    if (count <= group) {
      for (Index i = 0; i < count; ++i) body(i, 0);
      return;
    }
    for_runs(count, group, execution_, [&](Index first, Index last, int worker) {
      for (Index i = first; i < last; ++i) body(i, worker);
    });
  }

  [[nodiscard]] Index strips(const Pass& pass) const {
    return ceil_div(pass.y.side->length, lanes_);
  }

  // A stride that is a multiple of a large power of two maps every row to the same few cache sets.
  // So a strip has one spare element, and `stride_` is an odd number of cache lines.
  [[nodiscard]] Index strip_size(const Pass& pass) const {
    return round_up((pass.x.bins + 1) * 2 * lanes_, kMaxLanes);
  }

  [[nodiscard]] SynthesisScratch scratch(int worker) const {
    float* tiles = scratch_.data() + worker * scratch_size_;
    float* gains = tiles + 3 * lanes_ * stride_;
    return {.gains = gains,
            .in = gains + 2 * lanes_ * bins_,
            .out = gains + 4 * lanes_ * bins_,
            .energy = tiles,
            .even = tiles + lanes_ * stride_,
            .odd = tiles + 2 * lanes_ * stride_,
            .stride = stride_};
  }

  [[nodiscard]] Tile tile(const SynthesisJob& job, const SynthesisScratch& own, Index top) const {
    const Shape whole{job.pass->y.side->length, job.pass->x.side->length};
    const Shape shape{std::min(lanes_, whole.rows - top), whole.columns};
    const View<const float> by_column(own.energy, {shape.columns, shape.rows}, lanes_);
    const auto view = [&](bool wanted, const float* data) {
      return wanted ? View(data, shape, stride_) : View<const float>();
    };
    return {.top = top,
            .shape = shape,
            .whole = whole,
            .energy = job.by_column ? by_column : view(job.energy, own.energy),
            .even = view(job.response, own.even),
            .odd = view(job.response, own.odd)};
  }

  Sink& sink_;
  const Execution& execution_;
  Buffer<float> scratch_;
  Buffer<float> strips_;
  Index lanes_ = simd_lanes();
  // The most that any pass needs: floats in a tile's row, bins of y, and points of a grid.
  Index stride_ = 0;
  Index bins_ = 0;
  Index points_ = 0;
  Index strips_size_ = 0;
  Index scratch_size_ = 0;
  bool whole_passes_ = false;
};

}  // namespace

void run_filters(const SynthesisJob& job, const Request& request, Sink& sink,
                 const Execution& execution) {
  const BankPlan::Tables& plan = *job.plan;
  require(request.any_grid || !plan.sampled, "a sampled plan gives no maps of the image's size");
  std::bitset<kMaxFilters> wanted;
  if (request.filters.empty()) wanted.set();
  for (const int filter : request.filters) {
    require(filter >= 0 && filter < plan.filters->count(), "there is no filter ", filter,
            " in a bank of ", plan.filters->count());
    wanted.set(filter);
  }
  const auto if_wanted = [&](int filter) { return filter >= 0 && wanted[filter] ? filter : -1; };

  const auto needed = [&](const Pass& pass) {
    return std::max(if_wanted(pass.filter), if_wanted(pass.mirror)) >= 0;
  };
  const std::span passes(std::ranges::find_if(plan.passes, needed),
                         std::find_if(plan.passes.rbegin(), plan.passes.rend(), needed).base());

  // A few filters would not keep the workers busy with whole passes.
  const bool few = !request.filters.empty() && request.filters.size() < 8;
  const PassRunner runner(passes, request.in_order || few, sink, execution);
  runner.for_passes(std::ssize(passes), [&](Index index, int owner) {
    const Pass& pass = passes[index];
    if (!needed(pass)) return;
    const int filters[2] = {if_wanted(pass.filter), if_wanted(pass.mirror)};
    const float weight = 1;
    SynthesisJob own = job;
    own.pass = &pass;
    own.first_filter = pass.filter;
    own.weights = &weight;
    own.count = 1;
    runner.run(own, filters, owner);
  });
}

void run_sum(SynthesisJob job, const float* weights, Sink& sink, const Execution& execution) {
  job.pass = &job.plan->whole;
  job.first_filter = 0;
  job.weights = weights;
  job.count = job.plan->filters->count();
  PassRunner({job.pass, 1}, true, sink, execution).run(job, {0, -1}, kAllWorkers);
}

}  // namespace striate
