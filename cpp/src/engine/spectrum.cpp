#include "striate/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include "engine/copy.hpp"
#include "engine/passes.hpp"
#include "image/pixels.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// The pixel at place i of a side padded to `length`. The padding continues the side's end, and
// then, since the transform wraps round, leads up to its start.
Index padded_source(Index i, Index pixels, Index length, Boundary boundary) {
  const Index place = 2 * i < pixels + length ? i : i - length;
  if (boundary == Boundary::mirror) {
    const Index folded = std::abs(place) % std::max<Index>(2 * pixels - 2, 1);
    return folded < pixels ? folded : 2 * pixels - 2 - folded;
  }
  return boundary == Boundary::reflect ? mirrored(place, pixels)
                                       : (place % pixels + pixels) % pixels;
}

void read_padded_row(const BankPlan::Tables& plan, const Image& image, const Survey& levels,
                     Index y, float* row) {
  const Boundary boundary = plan.filters->boundary();
  const auto [rows, columns] = plan.shape;
  read_row(image, padded_source(y, rows, plan.transformed.rows, boundary), levels, row);
  for (Index x = columns; x < plan.transformed.columns; ++x) {
    row[x] = row[padded_source(x, columns, plan.transformed.columns, boundary)];
  }
}

// For kernels that are applied directly: the image in the middle of its padding.
void pad_image(const BankPlan::Tables& plan, const Image& image, const Survey& levels,
               View<float> padded, const Execution& execution) {
  const Index above = (padded.rows - plan.shape.rows) / 2;
  const Index left = (padded.columns - plan.shape.columns) / 2;
  for_rows(padded.shape(), execution, [&](Index y, int) {
    float* row = padded.row(y);
    read_padded_row(plan, image, levels, (y - above + padded.rows) % padded.rows, row);
    std::rotate(row, row + padded.columns - left, row + padded.columns);
  });
}

}  // namespace

struct Spectrum::State {
  // In scratch memory, like all that it holds, so that a short-lived Spectrum allocates nothing.
  static void* operator new(std::size_t bytes) { return take_block(bytes); }
  static void operator delete(void* block) noexcept { return_block(block, sizeof(State)); }

  std::optional<BankPlan> plan;  // set once the slabs are whole
  Survey levels;
  Buffer<float> slabs;

  [[nodiscard]] SynthesisJob job(const BankPlan& planned, const Request& request) const {
    if (!request.normalised) require_float_range(levels);
    SynthesisJob made{};
    made.plan = &planned.tables();
    made.slabs = slabs.data();
    made.energy = request.energy;
    made.by_column = request.energy_by_column;
    made.response = request.response;
    // A constant image's slabs are zero in any unit, so its level serves as one.
    const double unit =
        levels.constant() && levels.mean != 0 ? std::abs(levels.mean) : levels.scale;
    made.mean = levels.mean / unit;
    made.scale =
        static_cast<float>(std::min(request.normalised ? unit / levels.scale : unit, 1e38));
    return made;
  }
};

Sink::~Sink() = default;

Spectrum::Spectrum() = default;
Spectrum::Spectrum(Spectrum&&) noexcept = default;
Spectrum& Spectrum::operator=(Spectrum&&) noexcept = default;
Spectrum::~Spectrum() = default;

Spectrum::Spectrum(const BankPlan& plan, const Image& image, const Execution& execution) {
  analyse(plan, image, execution);
}

void Spectrum::analyse(const BankPlan& plan, const Image& image, const Execution& execution) {
  BankPlan kept = plan;  // `plan` may be this spectrum's own
  const BankPlan::Tables& tables = kept.tables();
  require(image.shape == tables.shape, "the image is ", image.shape, ", but the plan is for ",
          tables.shape);
  const Shape shape = tables.transformed;
  if (!state_) state_ = std::make_unique<State>();
  State& state = *state_;
  state.plan.reset();
  state.levels = survey(image, execution);  // step 2, which read_row completes
  if (tables.direct) {
    pad_image(tables, image, state.levels, {state.slabs.reserve(shape.size()), shape}, execution);
    state.plan = std::move(kept);
    return;
  }

  const Index element = 2 * Index{simd_lanes()};  // also the rows that share a transform
  const Index stride = round_up(shape.columns, kMaxLanes) + kMaxLanes;
  const Index part = element * std::max(tables.forward_x.room, tables.forward_y.room);
  float* slabs = state.slabs.reserve(tables.slabs * tables.slab_size);
  const Buffer<float> lines(3 * part * worker_count(execution));
  const auto scratch = [&](int worker) {
    float* first = lines.data() + 3 * part * worker;
    return AnalysisScratch{first, first + part, first + 2 * part};
  };

  dispatch<AnalysisKernels>([&](auto kernels) {
    // Step 3.
    parallel_for(ceil_div(shape.rows, element), execution, [&](Index block, int worker) {
      const AnalysisScratch own = scratch(worker);
      for (Index i = 0, y = block * element; i < element; ++i, ++y) {
        float* row = own.rows + i * stride;
        std::fill(row + (y < shape.rows ? shape.columns : 0), row + stride, 0.F);
        if (y < shape.rows) read_padded_row(tables, image, state.levels, y, row);
      }
      kernels.rows(tables.forward_x, own, stride, block * element, slabs, tables.slab_size);
    });
    // Step 4.
    parallel_for(tables.slabs, execution, [&](Index slab, int worker) {
      kernels.columns(tables.forward_y, scratch(worker), slabs + slab * tables.slab_size);
    });
  });
  state.plan = std::move(kept);
}

bool Spectrum::share_with(const BankPlan& other) {
  const auto analysis = [](const BankPlan& each) {
    const BankPlan::Tables& tables = each.tables();
    return std::tuple(tables.shape, tables.transformed, tables.padded, tables.direct,
                      tables.filters->boundary());
  };
  if (analysis(plan()) != analysis(other)) return false;
  state_->plan = other;
  return true;
}

const Spectrum::State& Spectrum::analysed() const {
  require(state_ && state_->plan, "the spectrum is empty: call analyse first");
  return *state_;
}

// NOLINTNEXTLINE(bugprone-unchecked-optional-access): analysed() checks it
const BankPlan& Spectrum::plan() const { return *analysed().plan; }
double Spectrum::mean() const { return analysed().levels.mean; }
double Spectrum::scale() const { return analysed().levels.scale; }
double Spectrum::range() const { return analysed().levels.high - analysed().levels.low; }

void Spectrum::stream(const Request& request, Sink& sink, const Execution& execution) const {
  run_filters(analysed().job(plan(), request), request, sink, execution);
}

void Spectrum::response(int filter, View<std::complex<float>> out,
                        const Execution& execution) const {
  const Stack<std::complex<float>> every_plane(out, 1, 0);
  require_planes(every_plane, 1, plan().output_shape());
  CopySink sink(every_plane, out.shape().size());
  stream({.energy = false,
          .response = true,
          .filters = {&filter, 1},
          .any_grid = !plan().is_sampled()},
         sink, execution);
}

void Spectrum::synthesise(std::span<const float> weights, View<float> out,
                          const Execution& execution) const {
  require(std::ssize(weights) == plan().filters(), "there are ", weights.size(), " weights for ",
          plan().filters(), " filters");
  const Stack<float> plane(out, 1, 0);
  require_planes(plane, 1, plan().output_shape());
  CopySink sink(plane, out.shape().size());
  run_sum(analysed().job(plan(), {.energy = false, .response = true}), weights.data(), sink,
          execution);
}

}  // namespace striate
