#include "filters/jet/stream.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "filters/jet/rows.hpp"
#include "image/convolve.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

constexpr Index kBlockRows = RowMix::kOutputs;
constexpr Index kBlockColumns = 256;  // keeps a block in the first-level cache
constexpr Index kTileColumns = 1024;  // keeps a tile's filtered rows in the second-level cache
constexpr Index kMaxTileRows = 2048;

// The filters for both axes. Designing them takes as long as a small image's whole jet.
struct JetFilters {
  double sigma = 0;
  int order = 0;
  GaussianAxis across;
  GaussianAxis down;

  void update(const JetTask& task) {
    if (sigma == task.sigma && order == task.order) return;
    sigma = 0;  // until both axes are ready
    across.design(task.sigma, task.order, kMaxLanes);
    down.design(task.sigma, task.order, 1);
    sigma = task.sigma;
    order = task.order;
  }
};

// Exactly one of the two is set.
struct Destination {
  Stack<float> planes;
  const JetSink* sink = nullptr;
};

// Filters a range of columns: each source row along x, into a ring that holds the latest such rows,
// and then blocks of four output rows down y, from the ring.
class JetTile {
 public:
  JetTile(const JetTask& task, const RowSource& source, const JetFilters& filters, Index left,
          Index width)
      : task_(task),
        source_(source),
        across_(filters.across),
        down_(filters.down),
        left_(left),
        width_(width),
        stride_(RowFilter::capacity(width, across_) + kMaxLanes),
        ring_rows_(down_.length + kBlockRows - 1),
        ring_((task.order + 1) * std::min(ring_rows_, source.rows()) * stride_),
        block_(jet_terms(task.order) * kBlockRows * kBlockColumns),
        weights_((task.order + 1) * ring_rows_ * kBlockRows),
        window_((task.order + 1) * ring_rows_) {
    double gain = task.levels.scale;
    for (int n = 0; n <= task.order; ++n, gain /= task.sigma) gains_[n] = static_cast<float>(gain);
  }

  void run(Index top, Index bottom, const Destination& to) {
    Index next = std::max<Index>(down_.first(top), 0);
    for (Index y = top; y < bottom; y += kBlockRows) {
      const Index rows = std::min(kBlockRows, bottom - y);
      const Index first = down_.first(y);
      const Index count = down_.first(y + rows - 1) + down_.length - first;
      for (; next < std::min(first + count, source_.rows()); ++next) filter_across(next);
      if (y == top || down_.coarse()) set_weights(y, rows);
      set_window(first, count);
      for (Index x = 0; x < width_; x += kBlockColumns) {
        const Shape block{rows, std::min(kBlockColumns, width_ - x)};
        filter_down(y, x, block, count, to);
        if (to.sink) hand_over(y, x, block, count, *to.sink);
      }
    }
  }

  void run_profile(Stack<float> planes) {
    filter_across(0);
    for (int n = 0; n <= task_.order; ++n) {
      const float offset = n == 0 ? static_cast<float>(task_.levels.mean) : 0;
      std::transform(filtered(0, n), filtered(0, n) + width_, planes[n].data + left_,
                     [gain = gains_[n], offset](float value) { return value * gain + offset; });
    }
  }

 private:
  [[nodiscard]] float* filtered(Index row, int derivative) const {
    return &ring_[(row % ring_rows_ * (task_.order + 1) + derivative) * stride_];
  }

  [[nodiscard]] float* block_row(int term, Index k) const {
    return &block_[(term * kBlockRows + k) * kBlockColumns];
  }

  void filter_across(Index row) {
    float* out[kMaxJetOrder + 1];
    for (int n = 0; n <= task_.order; ++n) out[n] = filtered(row, n);
    filter_(source_, row, left_, width_, across_, task_.order, out);
  }

  // The rows of a block share one window of source rows, each with its own shift and phase.
  void set_weights(Index y, Index rows) {
    std::fill_n(weights_.data(), (task_.order + 1) * ring_rows_ * kBlockRows, 0.0F);
    for (Index k = 0; k < rows; ++k) {
      const Index shift = down_.first(y + k) - down_.first(y);
      const Index phase = (y + k) % down_.step;
      for (int n = 0; n <= task_.order; ++n) {
        float* weights = &weights_[(n * ring_rows_ + shift) * kBlockRows + k];
        for (Index j = 0; j < down_.length; ++j) weights[j * kBlockRows] = down_.tap(n, j)[phase];
      }
    }
  }

  void set_window(Index first, Index count) {
    for (Index j = 0; j < count; ++j) {
      const float* row = filtered(mirrored(first + j, source_.rows()), 0);
      for (int n = 0; n <= task_.order; ++n) window_[n * ring_rows_ + j] = row + n * stride_;
    }
  }

  void filter_down(Index y, Index x, Shape block, Index count, const Destination& to) {
    for (int along_x = 0; along_x <= task_.order; ++along_x) {
      for (int along_y = 0; along_x + along_y <= task_.order; ++along_y) {
        const int term = jet_index(along_x, along_y);
        if (term == 0 && task_.rough_level) continue;
        const float* const* window = &window_[along_x * ring_rows_];
        RowMix mix{.rows = window,
                   .count = count,
                   .reference = window[count / 2],
                   .weights = &weights_[along_y * ring_rows_ * kBlockRows],
                   .keep = along_y == 0 ? 1.0F : 0.0F,
                   .gain = to.sink ? 1 : gains_[along_x + along_y],
                   .first = x,
                   .width = to.sink ? round_up(block.columns, kMaxLanes) : block.columns};
        for (Index k = 0; k < kBlockRows; ++k) {
          const bool final = !to.sink && k < block.rows;
          mix.out[k] = final ? &to.planes[term](y + k, left_ + x) : block_row(term, k);
          mix.offsets[k] = final && term == 0 ? static_cast<float>(task_.levels.mean) : 0;
        }
        dispatch<ConvolveKernels>([&](auto kernels) { kernels.mix_rows(mix); });
      }
    }
  }

  void hand_over(Index y, Index x, Shape block, Index count, const JetSink& sink) const {
    const float* terms[jet_terms(kMaxJetOrder)];
    for (Index k = 0; k < block.rows; ++k) {
      for (int term = 0; term < jet_terms(task_.order); ++term) terms[term] = block_row(term, k);
      if (task_.rough_level) terms[0] = window_[count / 2] + x;
      sink.take(terms, y + k, left_ + x, block.columns);
    }
  }

  const JetTask& task_;
  const RowSource& source_;
  const GaussianAxis& across_;
  const GaussianAxis& down_;
  Index left_;
  Index width_;
  Index stride_;
  Index ring_rows_;
  RowFilter filter_;
  Buffer<float> ring_;
  Buffer<float> block_;          // outputs on their way to a sink
  Buffer<float> weights_;        // of the window's rows, for each derivative in y
  Buffer<const float*> window_;  // the ring's rows that a block needs, for each derivative in x
  float gains_[kMaxJetOrder + 1] = {};
};

// Each row's arithmetic depends only on its block, so tiles may be as tall as the threads allow.
Shape tile_shape(Shape image, const GaussianAxis& across, int workers) {
  const Index widest = across.coarse() ? 128 * across.period : kTileColumns;
  const Index side_by_side = ceil_div(image.columns, widest);
  const Index columns = round_up(ceil_div(image.columns, side_by_side),
                                 across.coarse() ? across.period : 2 * kRowBlock);
  const Index bands = workers == 1 ? 1 : ceil_div(2 * workers, side_by_side);
  const Index fewest = ceil_div(Index{1} << 15, columns);  // less would not repay waking a thread
  const Index rows =
      std::min(std::max(ceil_div(image.rows, bands), fewest),
               ceil_div(kMaxTileRows * kTileColumns, std::min(columns, image.columns)));
  return {round_up(rows, kBlockRows), columns};
}

void run_jet(const JetTask& task, const Destination& to, const Execution& execution) {
  // The thread keeps its last design. It is taken out meanwhile, since a callback may nest a call.
  thread_local JetFilters kept;
  JetFilters filters = std::exchange(kept, {});
  filters.update(task);

  RowSource source{task.image, task.levels, {}};
  Buffer<float> thinned;
  if (filters.down.coarse() && !task.along_rows_only) {
    source.coarse = thin_rows(source, filters.down, thinned, execution);
  }

  const Shape image = task.image.shape;
  const Shape size = tile_shape(image, filters.across, worker_count(execution));
  const Index across = ceil_div(image.columns, size.columns);
  parallel_for(ceil_div(image.rows, size.rows) * across, execution, [&](Index index, int) {
    const Index top = index / across * size.rows;
    const Index left = index % across * size.columns;
    JetTile tile(task, source, filters, left, std::min(size.columns, image.columns - left));
    if (task.along_rows_only) {
      tile.run_profile(to.planes);
    } else {
      tile.run(top, std::min(top + size.rows, image.rows), to);
    }
  });
  kept = std::move(filters);
}

}  // namespace

Survey survey_for_values(const Image& image, const Execution& execution) {
  const Survey levels = robust_survey(image, execution);
  require_float_range(levels);
  require(std::abs(levels.mean) < 1e38, "the image's values are about ", levels.mean,
          ", too large for float32 results, so rescale the image");
  return levels;
}

void require_jet(double sigma, int order) {
  require_within("sigma", sigma, kMinSigma, kMaxSigma);
  require_within("order", order, 0, kMaxJetOrder);
}

void require_finite_jets(View<const float> jets) {
  const auto finite = [](float term) { return std::isfinite(term); };
  for (Index i = 0; i < jets.rows; ++i) {
    require(std::all_of(jets.row(i), jets.row(i) + jets.columns, finite), "jet ", i,
            " has non-finite values");
  }
}

void require_planes(std::span<const Image> images, Index each, Index planes, Shape shape) {
  require(planes == each * std::ssize(images), "the output has ", planes, " planes, but needs ",
          each * std::ssize(images));
  for (const Image& image : images) {
    require(image.shape == shape, "the output is ", shape, ", but the image is ", image.shape);
  }
}

void write_jet(const JetTask& task, Stack<float> out, const Execution& execution) {
  run_jet(task, {.planes = out}, execution);
}

void stream_jet(const JetTask& task, const JetSink& sink, const Execution& execution) {
  run_jet(task, {.planes = {}, .sink = &sink}, execution);
}

}  // namespace striate
