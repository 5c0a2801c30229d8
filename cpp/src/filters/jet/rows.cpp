#include "filters/jet/rows.hpp"

#include <algorithm>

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

}  // namespace

void RowSource::read(Index y, Index first, Index count, float* out) const {
  if (image_ == nullptr) {
    std::copy_n(held_.row(y - top_) + first, count, out);
    return;
  }
  Image part = *image_;
  part.data += first * part.column_stride;
  part.shape.columns = count;
  read_row(part, y, *levels_, out);
  // The processor cannot foresee the jump to a tile's next row.
  if (count < columns() && y + 1 < rows()) {
    dispatch<PixelKernels>([&](auto kernels) { kernels.expect(part, y + 1); });
  }
}

// Taps beyond the border add to the rows that they mirror, so no sum is longer than the plane.
RowSampler::RowSampler(const GaussianAxis& axis, Shape plane, Stretch outputs)
    : plane_(plane),
      samples_(axis.samples_for(outputs, plane.rows)),
      all_samples_(axis.samples(plane.rows)) {
  if (!axis.coarse()) return;
  for (Index first = samples_.first; first < samples_.last; first += kMixed) {
    const Index from = axis.position(first) - axis.blur_radius;
    const Index to = axis.position(first + kMixed - 1) + axis.blur_radius + 1;
    const Group group{folded({from, to}, plane.rows), std::ssize(weights_)};
    groups_.push_back(group);
    weights_.resize(group.weights + group.mixed.size() * kMixed, 0.0F);
    for (Index k = 0; k < kMixed; ++k) {
      for (Index tap = 0; tap <= 2 * axis.blur_radius; ++tap) {
        const Index row = mirrored(from + k * axis.step + tap, plane.rows);
        weights_[group.weights + (row - group.mixed.first) * kMixed + k] += axis.blur[tap];
      }
    }
  }
}

void RowSampler::sample(const RowSource& source, float* memory, const Execution& execution) const {
  const View<float> out(memory, {samples_.size(), plane_.columns});
  if (groups_.empty()) {
    for_rows(out.shape(), execution,
             [&](Index y, int) { source.read(samples_.first + y, 0, out.columns, out.row(y)); });
    return;
  }
  const Index across = ceil_div(out.columns, kThinningTile.columns);
  const Index down = ceil_div(out.rows, kThinningTile.rows);
  parallel_for(down * across, execution, [&](Index tile, int) {
    const Index top = tile / across * kThinningTile.rows;
    const Index left = tile % across * kThinningTile.columns;
    const Shape size{std::min(kThinningTile.rows, out.rows - top),
                     std::min(kThinningTile.columns, out.columns - left)};
    thin(source, std::span(groups_).subspan(top / kMixed, size.rows / kMixed), left,
         {&out(top, left), size, out.stride});
  });
}

void RowSampler::thin(const RowSource& source, std::span<const Group> groups, Index left,
                      View<float> out) const {
  Index low = source.rows();
  Index high = 0;
  for (const Group& group : groups) {
    low = std::min(low, group.mixed.first);
    high = std::max(high, group.mixed.last);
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
  for (const Group& group : groups) {
    RowMix mix{.rows = &rows[group.mixed.first - low],
               .count = group.mixed.size(),
               .reference = rows[(group.mixed.first + group.mixed.last) / 2 - low],
               .weights = &weights_[group.weights],
               .keep = 1,
               .width = out.columns};
    for (float*& row : mix.out) row = out.row(done++);
    dispatch<ConvolveKernels>([&](auto kernels) { kernels.mix_rows(mix); });
  }
}

RowSource thinned(const RowSource& source, const GaussianAxis& axis, Stretch outputs,
                  Buffer<float>& memory, const Execution& execution) {
  if (!axis.coarse()) return source;
  const RowSampler sampler(axis, {source.rows(), source.columns()}, outputs);
  sampler.sample(source, memory.reserve(sampler.size()), execution);
  return sampler.held(memory.data());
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
  const Index width = source.columns();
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
