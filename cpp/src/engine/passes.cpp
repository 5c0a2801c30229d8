#include "engine/passes.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "engine/kernel_passes.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// While they fit in this, each worker has strips of its own and takes whole passes, so that no
// data crosses between cores. Past it they share one set, which bounds the memory.
constexpr Index kPrivateStripBytes = Index{320} << 20;

constexpr Index kCachedStripFloats = Index{1} << 16;
constexpr Index kSamplesPerTask = 8192;  // fewer would not repay handing them to another thread
constexpr int kAllWorkers = -1;          // the owner of a pass whose lines all workers share

// A stride that is a multiple of a large power of two maps every row to the same few cache sets.
// So a strip has one spare element, and a tile's row is an odd number of cache lines.
Index strip_size(const Pass& pass) {
  return round_up((pass.x.bins + 1) * 2 * simd_lanes(), kMaxLanes);
}
Index row_size(const Pass& pass) {
  return (ceil_div(pass.x.side->outputs, kMaxLanes) | 1) * kMaxLanes;
}
Index strips_size(const Pass& pass) {
  return pass.kernel_columns > 0 ? 0 : ceil_div(pass.y.lines, simd_lanes()) * strip_size(pass);
}

// Runs one pass, and hands the tiles of its wanted outputs to the sink.
class PassRunner {
 public:
  // `filters` label the two outputs' tiles; a negative one is not wanted.
  PassRunner(const SynthesisJob& job, std::array<int, 2> filters, int owner, Sink& sink,
             const Execution& execution)
      : job_(job),
        pass_(*job.pass),
        filters_(filters),
        owner_(owner),
        sink_(sink),
        execution_(execution) {
    job_.strip_size = strip_size(pass_);
    job_.prefetch = strips_size(pass_) > kCachedStripFloats;
  }

  void run() const {
    dispatch<SlabKernels>([&](auto kernels) {  // steps 5 and 6
      if (job_.plan->direct) return;
      share(pass_.slabs, pass_.y.lines, 1, [&](Index first, Index last, int, const auto& scratch) {
        for (Index i = first; i < last; ++i) kernels.invert_slab(job_, scratch, i);
      });
    });
    dispatch<StripKernels>([&](auto kernels) {  // steps 7 to 9
      if (!job_.plan->direct) kernels.close_strips(job_);
      // A task that starts afresh must invert the strips above its first tile again.
      const Index tiles = ceil_div(pass_.y.side->outputs, lanes_);
      const Index fewest =
          pass_.y.deferred ? ceil_div(tiles, Index{2} * worker_count(execution_)) : 1;
      share(tiles, pass_.x.side->outputs, fewest,
            [&](Index first, Index last, int worker, const auto& scratch) {
              make_tiles(kernels, first, last, worker, scratch);
            });
    });
    for (const int filter : filters_) {
      if (filter >= 0) sink_.finish(filter);
    }
  }

 private:
  // Calls body(first, last, worker, scratch) on runs of `count` blocks of lines of this length.
  template <class Body>
  void share(Index count, Index length, Index fewest, const Body& body) const {
    const auto run = [&](Index first, Index last, int worker) {
      Buffer<float> memory;
      body(first, last, std::max(owner_, worker), SynthesisScratch(pass_, memory));
    };
    // One worker alone pauses only to let the call be cancelled.
    const Index samples = worker_count(execution_) > 1 ? kSamplesPerTask : 128 * kSamplesPerTask;
    const Index group = std::max(fewest, ceil_div(samples, lanes_ * length));
    if (count <= group) return run(0, count, 0);
    for_runs(count, group, execution_, run);
  }

  template <class Kernels>
  void make_tiles(Kernels kernels, Index first, Index last, int worker,
                  const SynthesisScratch& scratch) const {
    const Axis& y = pass_.y;
    const bool direct = job_.plan->direct;
    const auto first_line = [&](Index row) { return y.grid->starts[row * y.side->stride]; };
    Index strip = y.deferred ? first_line(first * lanes_) / lanes_ : 0;
    for (Index top = first * lanes_; top < last * lanes_; top += lanes_) {
      const Index rows = std::min(lanes_, y.side->outputs - top);
      if (direct) convolve_rows(job_, scratch, top);
      if (!direct && !y.deferred) kernels.invert_strip(job_, scratch, top / lanes_);
      for (; y.deferred && strip * lanes_ < first_line(top + rows - 1) + y.grid->taps; ++strip) {
        kernels.invert_strip(job_, scratch, strip);
        for (int output = 0; output < 2; ++output) {
          if (filters_[output] >= 0) kernels.fill_ring(job_, scratch, output, strip);
        }
      }
      for (int output = 0; output < 2; ++output) {
        if (filters_[output] < 0) continue;
        const SynthesisScratch aimed = aim(scratch, output, top, rows);
        if (direct) {
          kernels.finish_tile(job_, aimed, output, top);
        } else if (y.deferred) {
          kernels.interpolate_tile(job_, aimed, output, top);
        } else {
          kernels.make_tile(job_, aimed, output);
        }
        hand_over(aimed.tile, output, top, rows, worker);
      }
    }
  }

  // Points the tile at the sink's own map, if whole blocks of vectors fit there. That saves a copy.
  [[nodiscard]] SynthesisScratch aim(SynthesisScratch scratch, int output, Index top,
                                     Index rows) const {
    if (job_.response || job_.by_column || rows < lanes_) return scratch;
    const View<float> map = sink_.energy_map(filters_[output]);
    if (map.shape() != Shape{pass_.y.side->outputs, pass_.x.side->outputs} ||
        map.columns % kMaxLanes != 0) {
      return scratch;
    }
    float* const first = map.row(top);
    scratch.tile = {first, first, first, map.stride};
    return scratch;
  }

  // Step 9.
  void hand_over(const TileRows& made, int output, Index top, Index rows, int worker) const {
    const Shape whole{pass_.y.side->outputs, pass_.x.side->outputs};
    const Shape shape{rows, whole.columns};
    const View<const float> by_column(made.energy, {shape.columns, shape.rows}, lanes_);
    const auto view = [&](bool wanted, const float* data) {
      return wanted ? View(data, shape, made.stride) : View<const float>();
    };
    sink_.take({.filter = filters_[output],
                .worker = worker,
                .slot = 2 * std::max(owner_, 0) + output,
                .top = top,
                .shape = shape,
                .whole = whole,
                .energy = job_.by_column ? by_column : view(job_.energy, made.energy),
                .even = view(job_.response, made.even),
                .odd = view(job_.response, made.odd)});
  }

  SynthesisJob job_;
  const Pass& pass_;
  std::array<int, 2> filters_;
  int owner_;
  Sink& sink_;
  const Execution& execution_;
  Index lanes_ = simd_lanes();
};

}  // namespace

SynthesisScratch::SynthesisScratch(const Pass& pass, Buffer<float>& memory) {
  const Index lanes = simd_lanes();
  const Index stride = row_size(pass);
  const Index most_points = std::max(pass.y.grid->fft.size, pass.x.grid->fft.size) + kMostTaps;
  const Index ring =
      pass.y.deferred || pass.kernel_columns > 0 ? kRingStrips * lanes * stride + kMaxLanes : 0;
  const Index gains_size = round_up(lanes * std::max(2 * pass.y.bins, most_points), kMaxLanes);
  const Index bins_size = round_up(2 * lanes * pass.y.bins, kMaxLanes);
  float* next = memory.reserve(3 * lanes * stride + 4 * ring + gains_size + bins_size +
                               2 * lanes * most_points);
  const auto take = [&](Index count) { return std::exchange(next, next + count); };
  tile = {take(lanes * stride), take(lanes * stride), take(lanes * stride), stride};
  for (TileRows& each : rings) each = {nullptr, take(ring), take(ring), stride};
  gains = take(gains_size);
  bins = take(bins_size);
  points = next;
}

void run_filters(const SynthesisJob& job, const Request& request, Sink& sink,
                 const Execution& execution) {
  const BankPlan::Tables& plan = *job.plan;
  require(request.any_grid || (!plan.sampled && plan.rows.stride == 1),
          "a sampled or strided plan gives no maps of the image's size");
  std::bitset<kMaxFilters> wanted;
  if (request.filters.empty()) wanted.set();
  for (const int filter : request.filters) {
    require(filter >= 0 && filter < plan.filters->count(), "there is no filter ", filter,
            " in a bank of ", plan.filters->count());
    wanted.set(filter);
  }
  const auto if_wanted = [&](int filter) { return filter >= 0 && wanted[filter] ? filter : -1; };
  List<const Pass*> passes;
  Index room = 0;
  for (const Pass& pass : plan.passes) {
    if (std::max(if_wanted(pass.filter), if_wanted(pass.partner)) < 0) continue;
    passes.push_back(&pass);
    room = std::max(room, strips_size(pass));
  }

  const Index workers = worker_count(execution);
  const bool whole_passes = !request.in_order && workers > 1 && std::ssize(passes) >= 2 * workers &&
                            workers * room * Index{sizeof(float)} <= kPrivateStripBytes;
  const Buffer<float> strips((whole_passes ? workers : 1) * room);
  const auto run = [&](Index index, int owner) {
    SynthesisJob own = job;
    own.pass = passes[index];
    own.strips = strips.data() + std::max(owner, 0) * room;
    PassRunner(own, {if_wanted(own.pass->filter), if_wanted(own.pass->partner)}, owner, sink,
               execution)
        .run();
  };
  if (whole_passes) return parallel_for(std::ssize(passes), execution, run);
  for (Index index = 0; index < std::ssize(passes); ++index) {
    checkpoint(execution);
    run(index, kAllWorkers);
  }
}

void run_sum(SynthesisJob job, const float* weights, Sink& sink, const Execution& execution) {
  require(!job.plan->padded, "only filters that are given by their gains can be summed");
  job.pass = &job.plan->whole;
  job.weights = weights;
  const Buffer<float> strips(strips_size(*job.pass));
  job.strips = strips.data();
  PassRunner(job, {0, -1}, kAllWorkers, sink, execution).run();
}

}  // namespace striate
