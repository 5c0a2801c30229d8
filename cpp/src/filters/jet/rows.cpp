#include "filters/jet/rows.hpp"

#include <algorithm>
#include <span>

#include "image/convolve.hpp"
#include "runtime/parallel.hpp"
#include "striate/jet.hpp"

namespace striate {
namespace {

constexpr Index kMixed = RowMix::kOutputs;
constexpr Index kSplitTaps = GaussianAxis::kCoarseTaps;
constexpr Shape kThinningTile{48, 256};

// Coarse samples that cover `count` positions, in whole RowMix outputs of a period each.
Index intervals(Index count, const GaussianAxis& axis) {
  return round_up(count, kMixed * axis.period) / axis.step;
}

// Four coarse rows: the image rows [low, high) that they mix, and where their weights start.
struct RowGroup {
  Index low;
  Index high;
  Index weights;
};

// Taps beyond the border add to the rows that they mirror, so no sum is longer than the image.
List<RowGroup> plan_groups(Index height, Index coarse_rows, const GaussianAxis& axis,
                           List<float>& weights) {
  List<RowGroup> groups;
  for (Index first = 0; first < coarse_rows; first += kMixed) {
    const Index from = axis.position(first) - axis.blur_radius;
    const Index to = axis.position(first + kMixed - 1) + axis.blur_radius + 1;
    const RowGroup group{.low = std::max<Index>(0, std::min(from, 2 * height - to)),
                         .high = std::min(height, std::max(to, -from)),
                         .weights = std::ssize(weights)};
    groups.push_back(group);
    weights.resize(group.weights + (group.high - group.low) * kMixed, 0.0F);
    for (Index k = 0; k < kMixed; ++k) {
      for (Index tap = 0; tap <= 2 * axis.blur_radius; ++tap) {
        const Index row = mirrored(from + k * axis.step + tap, height);
        weights[group.weights + (row - group.low) * kMixed + k] += axis.blur[tap];
      }
    }
  }
  return groups;
}

void thin_tile(const RowSource& source, std::span<const RowGroup> groups, const float* weights,
               Index left, View<float> out) {
  Index low = source.rows();
  Index high = 0;
  for (const RowGroup& group : groups) {
    low = std::min(low, group.low);
    high = std::max(high, group.high);
  }
  const Index stride = round_up(out.columns, kMaxLanes) + kMaxLanes;
  const Buffer<float> pixels((high - low) * stride);
  const Buffer<const float*> rows(high - low);
  for (Index y = low; y < high; ++y) {
    float* row = &pixels[(y - low) * stride];
    source.read(y, left, out.columns, row);
    rows[y - low] = row;
  }

  Index done = 0;
  for (const RowGroup& group : groups) {
    RowMix mix{.rows = &rows[group.low - low],
               .count = group.high - group.low,
               .reference = rows[(group.low + group.high) / 2 - low],
               .weights = &weights[group.weights],
               .keep = 1,
               .width = out.columns};
    for (float*& row : mix.out) row = out.row(done++);
    dispatch<ConvolveKernels>([&](auto kernels) { kernels.mix_rows(mix); });
  }
}

}  // namespace

void RowSource::read(Index y, Index first, Index count, float* out) const {
  if (coarse.data) {
    std::copy_n(coarse.row(y) + first, count, out);
    return;
  }
  Image part = image;
  part.data += first * image.column_stride;
  part.shape.columns = count;
  read_row(part, y, levels, out);
  // The processor cannot foresee the jump to a tile's next row.
  if (count < image.shape.columns && y + 1 < image.shape.rows) {
    dispatch<PixelKernels>([&](auto kernels) { kernels.expect(part, y + 1); });
  }
}

View<const float> thin_rows(const RowSource& source, const GaussianAxis& axis,
                            Buffer<float>& memory, const Execution& execution) {
  const Shape shape{round_up((source.rows() - 1) / axis.step + kSplitTaps, kMixed),
                    source.image.shape.columns};
  const View<float> coarse(memory.reserve(shape.size()), shape);
  List<float> weights;
  const List<RowGroup> groups = plan_groups(source.rows(), shape.rows, axis, weights);
  const Index across = ceil_div(shape.columns, kThinningTile.columns);
  const Index down = ceil_div(shape.rows, kThinningTile.rows);
  parallel_for(down * across, execution, [&](Index tile, int) {
    const Index top = tile / across * kThinningTile.rows;
    const Index left = tile % across * kThinningTile.columns;
    const Shape size{std::min(kThinningTile.rows, shape.rows - top),
                     std::min(kThinningTile.columns, shape.columns - left)};
    thin_tile(source, std::span(groups).subspan(top / kMixed, size.rows / kMixed), weights.data(),
              left, {&coarse(top, left), size, coarse.stride});
  });
  return coarse;
}

Index RowFilter::capacity(Index count, const GaussianAxis& axis) {
  return round_up(axis.coarse() ? intervals(count, axis) * axis.step : count, kRowBlock);
}

void RowFilter::operator()(const RowSource& source, Index y, Index first, Index count,
                           const GaussianAxis& axis, int order, float* const* out) {
  if (!axis.coarse()) {
    const Index radius = axis.length / 2;
    const float* row = read_mirrored(source, y, first, count, radius + kRowBlock);
    dispatch<ConvolveKernels>([&](auto kernels) {
      kernels.filter_row(row, count, axis.taps.data(), radius, order, out);
    });
    return;
  }
  const Index samples = intervals(count, axis) + kSplitTaps - 1;
  const Index margin = axis.position(samples - 1) - count + axis.blur_radius + kRowBlock;
  const float* row = read_mirrored(source, y, first, count, margin);
  float* coarse = coarse_.reserve(samples);
  dispatch<ConvolveKernels>([&](auto kernels) {
    kernels.decimate_row(row + axis.position(0) - axis.blur_radius, axis.step, axis.blur.data(),
                         std::ssize(axis.blur), coarse, samples);
  });
  interpolate(coarse, count, axis, order, out);
}

// Returns column `first`, with `margin` values before it and as many after the `count` columns.
const float* RowFilter::read_mirrored(const RowSource& source, Index y, Index first, Index count,
                                      Index margin) {
  const Index width = source.image.shape.columns;
  const Index from = first - margin;
  const Index to = first + count + margin;
  const Index lead = round_up(margin, kMaxLanes);
  float* start = padded_.reserve(lead + count + margin) + lead;
  const auto at = [&](Index x) { return start + (x - first); };

  const Index low = std::max<Index>(from, 0);
  source.read(y, low, std::min(to, width) - low, at(low));
  for (Index edge = 0; edge > from; edge -= width) {
    const Index run = std::min(width, edge - from);
    std::reverse_copy(at(edge), at(edge + run), at(edge - run));
  }
  for (Index edge = width; edge < to; edge += width) {
    std::reverse_copy(at(edge - std::min(width, to - edge)), at(edge), at(edge));
  }
  return start;
}

// Within a period, the output is a mix of the rows of the table of taps.
void RowFilter::interpolate(const float* coarse, Index count, const GaussianAxis& axis, int order,
                            float* const* out) {
  zeros_.resize(std::max<std::size_t>(zeros_.size(), axis.period));
  const float* table[kMaxJetOrder + 1][kSplitTaps + 1];
  for (int n = 0; n <= order; ++n) {
    for (Index tap = 0; tap < axis.length; ++tap) table[n][tap] = axis.tap(n, tap);
  }
  const Index apart = axis.period / axis.step;
  for (Index i = 0; i * axis.period < count; i += kMixed) {
    const float* samples = coarse + i * apart;
    float centres[kMixed];
    for (Index k = 0; k < kMixed; ++k) centres[k] = samples[k * apart + kSplitTaps / 2];
    float weights[(kSplitTaps + 1) * kMixed];
    for (Index tap = 0; tap < axis.length; ++tap) {
      for (Index k = 0; k < kMixed; ++k) {
        weights[tap * kMixed + k] = samples[k * apart + tap] - centres[k];
      }
    }
    for (int n = 0; n <= order; ++n) {
      RowMix mix{.rows = table[n],
                 .count = axis.length,
                 .reference = zeros_.data(),
                 .weights = weights,
                 .width = std::min(axis.period, round_up(count, kMaxLanes))};
      for (Index k = 0; k < kMixed; ++k) {
        mix.offsets[k] = n == 0 ? centres[k] : 0;
        mix.out[k] = out[n] + (i + k) * axis.period;
      }
      dispatch<ConvolveKernels>([&](auto kernels) { kernels.mix_rows(mix); });
    }
  }
}

}  // namespace striate
