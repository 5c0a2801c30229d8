#include "filters/bank/pool.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "filters/bank/batch.hpp"
#include "runtime/pixels.hpp"
#include "striate/pooling.hpp"

namespace striate {
namespace {

struct Counts {
  Buffer<std::int32_t> pixels;
};

struct Workspace {
  Buffer<float> rows;
  Buffer<Totals> totals;
  Buffer<int> slots;
};

// The pixels that count in each cell.
View<const std::int32_t> count_pixels(const Pooling& pooling, Shape shape, Counts& storage) {
  const Shape cell = pooling.cell;
  const Shape cells = pooled_shape(shape, cell);
  const View<std::int32_t> counts(storage.pixels.reserve(cells.size()), cells);
  std::fill_n(counts.data, cells.size(), 0);
  for (Index y = 0; y < shape.rows; ++y) {
    std::int32_t* count = counts.row(y / cell.rows);
    for (Index x = 0; x < shape.columns; x += cell.columns) {
      Index width = std::min(cell.columns, shape.columns - x);
      if (pooling.mask.data)
        width -= std::count(&pooling.mask(y, x), &pooling.mask(y, x) + width, 0);
      *count++ += static_cast<std::int32_t>(width);
    }
  }
  return counts;
}

// Each piece where a strip meets a row of cells has totals of its own, numbered strip + row. They
// are added in order once the filter is done, so the threads cannot change the result.
class PoolSink final : public Sink {
 public:
  // Statistic i of filter f goes to plane i * planes_apart + f.
  PoolSink(const Spectrum& spectrum, const Pooling& pooling, View<const std::int32_t> counts,
           Stack<float> out, Index planes_apart, int workers)
      : pooling_(pooling),
        counts_(counts),
        out_(out),
        planes_apart_(planes_apart),
        shape_(spectrum.plan().shape()),
        scale_(spectrum.scale()),
        moments_(std::ranges::count(pooling.statistics, Statistic::mean) <
                 std::ssize(pooling.statistics)),
        slot_size_((ceil_div(shape_.rows, lanes_) + counts.rows) * counts.columns),
        rows_size_(3 * round_up(shape_.columns, kMaxLanes)) {
    workspace_->rows.reserve(workers * rows_size_);
    workspace_->totals.reserve(2 * slot_size_ * workers);
    workspace_->slots.reserve(spectrum.plan().filters());
  }

  void take(const Tile& tile) override {
    if (tile.top == 0) workspace_->slots[tile.filter] = tile.slot;
    const Index bottom = tile.top + tile.shape.rows;
    for (Index y = tile.top, row = y / pooling_.cell.rows; y < bottom; ++row) {
      const Shape piece{std::min(bottom, (row + 1) * pooling_.cell.rows) - y, shape_.columns};
      View<const std::uint8_t> mask;
      if (pooling_.mask.data) mask = {pooling_.mask.row(y), piece, pooling_.mask.stride};
      dispatch<PoolKernels>([&](auto kernels) {
        kernels.reduce({tile.energy.row(y - tile.top), piece, tile.energy.stride}, mask,
                       pooling_.cell.columns, moments_,
                       workspace_->rows.data() + tile.worker * rows_size_,
                       totals(tile.slot, tile.top / lanes_, row));
      });
      y += piece.rows;
    }
  }

  void finish(int filter) override {
    for (Index row = 0; row < counts_.rows; ++row) {
      const Index first = row * pooling_.cell.rows / lanes_;
      const Index last = (std::min(shape_.rows, (row + 1) * pooling_.cell.rows) - 1) / lanes_;
      const Totals* pieces = totals(workspace_->slots[filter], first, row);
      for (Index i = 0; i < std::ssize(pooling_.statistics); ++i) {
        float* out = out_[i * planes_apart_ + filter].row(row);
        for (Index column = 0; column < counts_.columns; ++column) {
          out[column] =
              static_cast<float>(scale_ * evaluate(pooling_.statistics[i], pieces + column,
                                                   last - first + 1, counts_(row, column)));
        }
      }
    }
  }

 private:
  [[nodiscard]] Totals* totals(int slot, Index strip, Index row) const {
    return workspace_->totals.data() + slot * slot_size_ + (strip + row) * counts_.columns;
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
  Stack<float> out_;
  Index planes_apart_;
  Shape shape_;
  double scale_;
  bool moments_;
  Index lanes_ = simd_lanes();
  Index slot_size_;
  Index rows_size_;
  Lease<Workspace> workspace_;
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
  require(!pooling.mask.data || pooling.mask.shape() == shape, "the mask has size ",
          pooling.mask.shape(), ", but the image has size ", shape);
  settings.cell = {std::min(pooling.cell.rows, shape.rows),
                   std::min(pooling.cell.columns, shape.columns)};

  const Lease<Counts> storage;
  const View<const std::int32_t> counts = count_pixels(settings, shape, *storage);
  require(std::any_of(counts.data, counts.row(counts.rows), [](int count) { return count > 0; }),
          "the mask is empty: it selects no pixel");
  for_spectra(plan, images, execution, [&](Index index, const Spectrum& spectrum) {
    require_float_range({.scale = spectrum.scale()});
    PoolSink sink(spectrum, settings, counts, {out[index * plan.filters()], out.planes, out.stride},
                  planes, worker_count(execution));
    spectrum.stream({.normalised = true}, sink, execution);
  });
}

}  // namespace striate
