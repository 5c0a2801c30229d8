#include "engine/pool.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/batch.hpp"
#include "image/pixels.hpp"
#include "striate/pooling.hpp"

namespace striate {
namespace {

// The cells, and which pixels count in them.
struct CellLayout {
  Buffer<std::int32_t> count_memory;
  Buffer<std::uint8_t> mask_memory;
  View<std::int32_t> counts;
  View<std::uint8_t> strips;  // each strip's mask, column by column; empty without a mask

  CellLayout(const Pooling& pooling, Shape shape, Index stride) {
    const Index lanes = simd_lanes();
    const Shape cells = pooled_shape(shape, pooling.cell);
    counts = {count_memory.reserve(cells.size()), cells};
    if (!pooling.mask.data) {
      const auto extent = [](Index i, Index cell, Index side) {
        return std::min(cell, side - i * cell);
      };
      for (Index row = 0; row < cells.rows; ++row) {
        for (Index column = 0; column < cells.columns; ++column) {
          counts(row, column) =
              static_cast<std::int32_t>(extent(row, pooling.cell.rows, shape.rows) *
                                        extent(column, pooling.cell.columns, shape.columns));
        }
      }
      return;
    }
    const Shape size{ceil_div(shape.rows, lanes), shape.columns * lanes};
    strips = {mask_memory.reserve(size.size()), size};
    std::fill_n(strips.data, size.size(), std::uint8_t{0});
    std::fill_n(counts.data, cells.size(), 0);
    for (Index y = 0; y < shape.rows; ++y) {
      std::uint8_t* lane = &strips(y / lanes, y % lanes);
      std::int32_t* count = counts.row(y / pooling.cell.rows);
      for (Index x = 0; x < shape.columns; ++count) {
        for (const Index end = std::min(shape.columns, x + pooling.cell.columns); x < end; ++x) {
          lane[x * lanes] = pooling.mask(y * stride, x * stride) != 0 ? 1 : 0;
          *count += lane[x * lanes];
        }
      }
    }
    require(std::any_of(counts.data, counts.row(cells.rows), [](int count) { return count > 0; }),
            "the mask is empty: it selects no pixel");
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
  PoolSink(const Spectrum& spectrum, const Pooling& pooling, const CellLayout& layout,
           Stack<float> out, Index planes_apart, int workers)
      : pooling_(pooling),
        counts_(layout.counts),
        strips_(layout.strips),
        out_(out),
        planes_apart_(planes_apart),
        shape_(spectrum.plan().output_shape()),
        scale_(spectrum.scale()),
        moments_(std::ranges::count(pooling.statistics, Statistic::mean) <
                 std::ssize(pooling.statistics)),
        slot_size_((ceil_div(shape_.rows, lanes_) + counts_.rows) * counts_.columns),
        totals_(2 * slot_size_ * workers),
        progress_(spectrum.plan().filters()) {}

  void take(const Tile& tile) override {
    if (tile.top == 0) progress_[tile.filter] = {tile.slot, tile.whole};
    const Index strip = tile.top / lanes_;
    const Index row = tile.top / pooling_.cell.rows;
    const PoolJob job{.energy = tile.energy.data,
                      .mask = strips_.data ? strips_.row(strip) : nullptr,
                      .shape = tile.shape,
                      .cell = pooling_.cell,
                      .first_height = (row + 1) * pooling_.cell.rows - tile.top,
                      .moments = moments_,
                      .totals = {totals(tile.slot, strip, row), counts_.shape()}};
    dispatch<PoolKernels>([&](auto kernels) { kernels.reduce(job); });
  }

  void finish(int filter) override {
    const auto [slot, whole] = progress_[filter];
    const double density = static_cast<double>(whole.size()) / static_cast<double>(shape_.size());
    for (Index row = 0; row < counts_.rows; ++row) {
      const Index first = row * pooling_.cell.rows / lanes_;
      const Index last = (std::min(whole.rows, (row + 1) * pooling_.cell.rows) - 1) / lanes_;
      const Totals* pieces = totals(slot, first, row);
      for (Index i = 0; i < std::ssize(pooling_.statistics); ++i) {
        float* out = out_[i * planes_apart_ + filter].row(row);
        for (Index column = 0; column < counts_.columns; ++column) {
          out[column] = static_cast<float>(scale_ * evaluate(pooling_.statistics[i],
                                                             pieces + column, last - first + 1,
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

  const Pooling& pooling_;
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

}  // namespace

Shape pooled_shape(Shape image, Shape cell) {
  require(cell.rows > 0 && cell.columns > 0, "cell is ", cell, "; it must be 1 pixel or more");
  return {(image.rows - 1) / cell.rows + 1, (image.columns - 1) / cell.columns + 1};
}

void pooled_energy(const BankPlan& plan, std::span<const Image> images, const Pooling& pooling,
                   Stack<float> out, const Execution& execution) {
  static constexpr Statistic kMean[] = {Statistic::mean};
  const Shape shape = plan.shape();
  Pooling settings = pooling;
  if (settings.statistics.empty()) settings.statistics = kMean;
  const Index planes = plan.filters() * std::ssize(images);
  require_planes(out, planes * std::ssize(settings.statistics), pooled_shape(shape, pooling.cell));
  if (pooling.mask.data) require_mask(pooling.mask, shape);
  const bool one_cell = out.shape().size() == 1;
  require(!plan.is_sampled() || (one_cell && !pooling.mask.data &&
                                 std::ranges::count(pooling.statistics, Statistic::maximum) == 0),
          "sampled pooling gives the whole image's mean, std and rms: no cells, mask or max");
  // From here on, cells are measured in outputs.
  const Index stride = plan.filter_set().sampling().stride;
  const auto in_outputs = [&](Index cell, Index side) {
    require(cell >= side || cell % stride == 0, "cell is ", pooling.cell,
            "; it must be a multiple of the stride, ", stride);
    return ceil_div(std::min(cell, side), stride);
  };
  settings.cell = {in_outputs(pooling.cell.rows, shape.rows),
                   in_outputs(pooling.cell.columns, shape.columns)};

  const CellLayout layout(settings, plan.output_shape(), stride);
  for_spectra(plan, images, execution, [&](Index index, const Spectrum& spectrum) {
    require_float_range({.scale = spectrum.scale()});
    PoolSink sink(spectrum, settings, layout, {out[index * plan.filters()], out.planes, out.stride},
                  planes, worker_count(execution));
    spectrum.stream({.normalised = true, .energy_by_column = true, .any_grid = true}, sink,
                    execution);
  });
}

}  // namespace striate
