#include "engine/pool.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/batch.hpp"
#include "image/cells.hpp"
#include "image/pixels.hpp"
#include "image/plane.hpp"
#include "runtime/overlap.hpp"
#include "striate/pooling.hpp"

namespace striate {
namespace {

// The cells, measured in a strided plan's outputs.
CellEdges pooling_edges(const BankPlan& plan, const Pooling& pooling) {
  const Shape shape = plan.shape();
  const Index stride = plan.filter_set().sampling().stride;
  CellEdges edges;
  if (pooling.grid == Shape{}) {
    pooled_shape(shape, pooling.cell);  // for its check
    const auto fits = [&](Index cell, Index side) { return cell >= side || cell % stride == 0; };
    require(fits(pooling.cell.rows, shape.rows) && fits(pooling.cell.columns, shape.columns),
            "cell is ", pooling.cell, "; it must be a multiple of the stride, ", stride);
    edges = CellEdges::of_size(shape, pooling.cell);
  } else {
    edges = CellEdges::of_grid(shape, pooling.grid);
  }
  for (List<Index>* side : {&edges.tops, &edges.lefts}) {
    for (Index& edge : *side) edge = ceil_div(edge, stride);
    require(std::ranges::adjacent_find(*side) == side->end(), "a grid of ", pooling.grid,
            " has cells smaller than the stride, ", stride);
  }
  return edges;
}

// The cells, which pixels count in them, and the statistics to take.
struct CellLayout {
  static constexpr Statistic kMean[] = {Statistic::mean};

  CellEdges edges;
  std::span<const Statistic> statistics;
  Plane<std::int32_t> counts;
  Plane<std::uint8_t> strips;  // each strip's mask, column by column; empty without a mask

  CellLayout(const BankPlan& plan, const Pooling& pooling)
      : edges(pooling_edges(plan, pooling)),
        statistics(pooling.statistics.empty() ? std::span(kMean) : pooling.statistics),
        counts(edges.shape()) {
    const bool masked = pooling.mask.data != nullptr;
    require(!plan.is_sampled() || (counts.size() == 1 && !masked &&
                                   std::ranges::count(statistics, Statistic::maximum) == 0),
            "sampled pooling gives the whole image's mean, std and rms: no cells, mask or max");
    if (masked) {
      require_mask(pooling.mask, plan.shape());
      take_mask(pooling.mask, plan.output_shape(), plan.filter_set().sampling().stride);
      return;
    }
    for (Index i = 0; i < counts.shape().rows; ++i) {
      for (Index j = 0; j < counts.shape().columns; ++j) {
        counts(i, j) = static_cast<std::int32_t>((edges.tops[i + 1] - edges.tops[i]) *
                                                 (edges.lefts[j + 1] - edges.lefts[j]));
      }
    }
  }

  void take_mask(View<const std::uint8_t> mask, Shape outputs, Index stride) {
    const Index lanes = simd_lanes();
    strips = Plane<std::uint8_t>({ceil_div(outputs.rows, lanes), outputs.columns * lanes});
    Index total = 0;
    for (Index y = 0; y < outputs.rows; ++y) {
      std::uint8_t* lane = &strips(y / lanes, y % lanes);
      const Index i = edges.row_at(y);
      for (Index j = 0; j < counts.shape().columns; ++j) {
        std::int32_t count = 0;
        for (Index x = edges.lefts[j], end = edges.lefts[j + 1]; x < end; ++x) {
          lane[x * lanes] = mask(y * stride, x * stride) != 0 ? 1 : 0;
          count += lane[x * lanes];
        }
        counts(i, j) += count;
        total += count;
      }
    }
    require(total > 0, "the mask is empty: it selects no pixel");
  }
};

// What a filter's first tile says, kept until the filter is finished.
struct Progress {
  int slot;
  Shape whole;
};

// Each piece where a strip meets a row of cells has totals of its own, numbered strip + row. They
// are added in order once the filter is done, so the threads cannot change the result.
class PoolSink final : public Sink {
 public:
  // Statistic i of filter f goes to plane i * planes_apart + f.
  PoolSink(const Spectrum& spectrum, const CellLayout& layout, Stack<float> out, Index planes_apart,
           int workers)
      : edges_(layout.edges),
        statistics_(layout.statistics),
        counts_(layout.counts.view()),
        strips_(layout.strips.view()),
        out_(out),
        planes_apart_(planes_apart),
        shape_(spectrum.plan().output_shape()),
        scale_(spectrum.scale()),
        moments_(std::ranges::count(statistics_, Statistic::mean) < std::ssize(statistics_)),
        slot_size_((ceil_div(shape_.rows, lanes_) + counts_.rows) * counts_.columns),
        totals_(2 * slot_size_ * workers),
        progress_(spectrum.plan().filters()) {}

  void take(const Tile& tile) override {
    if (tile.top == 0) progress_[tile.filter] = {tile.slot, tile.whole};
    const Index strip = tile.top / lanes_;
    const Index row = edges_.row_at(tile.top);
    const PoolJob job{.energy = tile.energy.data,
                      .mask = strips_.rows > 0 ? strips_.row(strip) : nullptr,
                      .shape = tile.shape,
                      .top = tile.top,
                      .bottoms = &edges_.tops[row + 1],
                      .rights = &edges_.lefts[1],
                      .moments = moments_,
                      .totals = {totals(tile.slot, strip, row), counts_.shape()}};
    dispatch<PoolKernels>([&](auto kernels) { kernels.reduce(job); });
  }

  void finish(int filter) override {
    const auto [slot, whole] = progress_[filter];
    const double density = static_cast<double>(whole.size()) / static_cast<double>(shape_.size());
    for (Index row = 0; row < counts_.rows; ++row) {
      const Index first = edges_.tops[row] / lanes_;
      const Index last = (std::min(whole.rows, edges_.tops[row + 1]) - 1) / lanes_;
      const Totals* pieces = totals(slot, first, row);
      for (Index i = 0; i < std::ssize(statistics_); ++i) {
        float* out = out_[i * planes_apart_ + filter].row(row);
        for (Index column = 0; column < counts_.columns; ++column) {
          out[column] = static_cast<float>(scale_ * evaluate(statistics_[i], pieces + column,
                                                             last - first + 1,
                                                             density * counts_(row, column)));
        }
      }
    }
  }

 private:
  [[nodiscard]] Totals* totals(int slot, Index strip, Index row) const {
    return totals_.data() + slot * slot_size_ + (strip + row) * counts_.columns;
  }

  [[nodiscard]] double evaluate(Statistic statistic, const Totals* piece, Index pieces,
                                double count) const {
    if (count == 0) return std::numeric_limits<double>::quiet_NaN();
    double sum = 0;
    double squares = 0;
    float maximum = 0;
    for (Index i = 0; i < pieces; ++i) {
      const Totals& part = piece[i * counts_.columns];
      sum += part.sum;
      squares += part.squares;
      maximum = std::max(maximum, part.maximum);
    }
    const double mean = sum / count;
    if (statistic == Statistic::mean) return mean;
    if (statistic == Statistic::maximum) return maximum;
    if (statistic == Statistic::rms) return std::sqrt(squares / count);
    return count > 1 ? std::sqrt(std::max(0.0, squares / count - mean * mean)) : 0;
  }

  const CellEdges& edges_;
  std::span<const Statistic> statistics_;
  View<const std::int32_t> counts_;
  View<const std::uint8_t> strips_;
  Stack<float> out_;
  Index planes_apart_;
  Shape shape_;
  double scale_;
  bool moments_;
  Index lanes_ = simd_lanes();
  Index slot_size_;
  Buffer<Totals> totals_;  // for each Tile::slot
  Buffer<Progress> progress_;
};

void pool_spectrum(const Spectrum& spectrum, const CellLayout& layout, Stack<float> out,
                   Index planes_apart, const Execution& execution) {
  require_float_range({.scale = spectrum.scale()});
  PoolSink sink(spectrum, layout, out, planes_apart, worker_count(execution));
  spectrum.stream({.normalised = true, .energy_by_column = true, .any_grid = true}, sink,
                  execution);
}

}  // namespace

Shape pooled_shape(Shape image, Shape cell) {
  require(cell.rows > 0 && cell.columns > 0, "cell is ", cell, "; it must be 1 pixel or more");
  return {(image.rows - 1) / cell.rows + 1, (image.columns - 1) / cell.columns + 1};
}

void pooled_energy(const BankPlan& plan, std::span<const Image> images, const Pooling& pooling,
                   Stack<float> out, const Execution& execution) {
  require_apart(images, out);
  const CellLayout layout(plan, pooling);
  const Index planes = plan.filters() * std::ssize(images);
  require_planes(out, planes * std::ssize(layout.statistics), layout.edges.shape());
  for_spectra(plan, images, execution, [&](Index index, const Spectrum& spectrum) {
    pool_spectrum(spectrum, layout, {out[index * plan.filters()], out.planes, out.stride}, planes,
                  execution);
  });
}

void pooled_energy(const Spectrum& spectrum, const Pooling& pooling, Stack<float> out,
                   const Execution& execution) {
  const CellLayout layout(spectrum.plan(), pooling);
  const Index planes = spectrum.plan().filters();
  require_planes(out, planes * std::ssize(layout.statistics), layout.edges.shape());
  pool_spectrum(spectrum, layout, out, planes, execution);
}

}  // namespace striate
