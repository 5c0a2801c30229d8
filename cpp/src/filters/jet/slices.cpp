#include "filters/jet/slices.hpp"

#include <numeric>

namespace striate {
namespace {

constexpr Index kNeverCoarse = kMaxSide;  // a granule that no step reaches

Index ring_length(const GaussianAxis& along_z, Index depth) {
  return std::min(depth, along_z.length + RowMix::kOutputs - 1);
}

}  // namespace

VolumeFilters VolumeFilters::derivatives(double sigma, Spacing spacing, int order) {
  VolumeFilters filters{JetFilters::derivatives(sigma, spacing, order), {}, order};
  filters.along_z.design(sigma / spacing.z, order, kNeverCoarse);
  return filters;
}

VolumeFilters VolumeFilters::average(double sigma, Spacing spacing) {
  VolumeFilters filters{JetFilters::average(sigma, spacing), {}, 0};
  filters.along_z.design_average(sigma / spacing.z, kNeverCoarse);
  return filters;
}

PartNeeds VolumeFilters::needs(VolumeShape shape, int components) const {
  const GaussianAxis& down = within_slice.down;
  const Index slices = ring_length(along_z, shape.depth) + (order + 1) * RowMix::kOutputs;
  const Index bytes = slices * components * shape.slice.columns * Index{sizeof(float)};
  return {ceil_div(bytes, down.step), down.reach(), along_z.reach()};
}

SliceFilter::SliceFilter(const VolumeFilters& filters, VolumeShape shape, Stretch rows,
                         int components)
    : filters_(filters),
      depth_(shape.depth),
      sampler_(filters.within_slice.down, shape.slice, rows),
      size_(components * sampler_.size()),
      // An odd number of cache lines keeps the slices from competing for the same few.
      stride_(round_up(size_, 2 * kMaxLanes) + kMaxLanes),
      ring_slices_(ring_length(filters.along_z, shape.depth)),
      ring_(ring_slices_ * stride_),
      results_((filters.order + 1) * kTogether * stride_) {}

void SliceFilter::store(Index slice, int component, const RowSource& source,
                        const Execution& execution) {
  sampler_.sample(source, stored(slice) + component * sampler_.size(), execution);
}

JetLayer SliceFilter::layer(Index z, int along_z, int component) const {
  return {sampler_.held(result(z, along_z) + component * sampler_.size()), &filters_.within_slice,
          filters_.order - along_z};
}

Stretch SliceFilter::slices_for(Index first) const {
  return filters_.along_z.samples_for({first, std::min(first + kTogether, depth_)}, depth_);
}

// Taps beyond the ends add to the slices that they mirror, so no sum is longer than the volume.
void SliceFilter::filter(Index first, Stretch read) {
  const GaussianAxis& axis = filters_.along_z;
  const Index count = std::min(kTogether, depth_ - first);
  const Index table = read.size() * kTogether;
  List<float> weights((filters_.order + 1) * table);
  for (Index k = 0; k < count; ++k) {
    for (Index tap = 0; tap < axis.length; ++tap) {
      const Index place = mirrored(axis.first(first + k) + tap, depth_) - read.first;
      for (int n = 0; n <= filters_.order; ++n) {
        weights[n * table + place * kTogether + k] += *axis.tap(n, tap);
      }
    }
  }
  const Buffer<const float*> slices(read.size());
  for (Index i = 0; i < read.size(); ++i) slices[i] = stored(read.first + i);

  // All derivatives take a short piece in turn, so that only the first waits for memory.
  constexpr Index kPiece = 256;
  for (Index at = 0; at < size_; at += kPiece) {
    for (int n = 0; n <= filters_.order; ++n) {
      RowMix mix{.rows = slices.data(),
                 .count = read.size(),
                 .reference = stored(first + count / 2),
                 .weights = &weights[n * table],
                 .keep = n == 0 ? 1.0F : 0.0F,
                 .first = at,
                 .width = std::min(kPiece, size_ - at)};
      for (Index k = 0; k < kTogether; ++k) mix.out[k] = result(k, n) + at;
      dispatch<ConvolveKernels>([&](auto kernels) { kernels.mix_rows(mix); });
    }
  }
  ready_ = first;
}

// Threads get bands before they get runs, since bands divide the scratch memory and runs repeat it.
VolumeParts::VolumeParts(VolumeShape shape, const PartNeeds& needs, int workers) {
  constexpr Index kBudget = Index{4} << 20;  // bytes, which the last-level cache should hold
  constexpr Index kFewestVoxels = Index{1} << 15;
  const Index height = shape.slice.rows;
  const Index worthwhile = std::max<Index>(1, shape.depth * shape.slice.size() / kFewestVoxels);
  const Index threads = std::min<Index>(workers, worthwhile);
  // Narrower bands would spend most of their time on their neighbours' rows.
  const Index most_bands = std::max<Index>(1, height / (4 * needs.extra_rows));
  const Index affordable = std::max<Index>(1, kBudget / needs.bytes_per_row);
  const Index wanted = round_up(ceil_div(height, affordable), threads);
  rows = round_up(ceil_div(height, std::min(wanted, most_bands)), kJetBlock.rows);
  bands = ceil_div(height, rows);

  // An equal number of parts for each thread, unless the bands are too many for that to matter.
  const Index even = bands >= 4 * threads ? 1 : threads / std::gcd(threads, bands);
  const Index most_runs = std::max<Index>(1, shape.depth / needs.extra_slices);
  slices = round_up(ceil_div(shape.depth, std::min(even, most_runs)), RowMix::kOutputs);
  runs = ceil_div(shape.depth, slices);
}

Index volume_scratch_bytes(VolumeShape shape, const PartNeeds& needs, const Execution& execution) {
  const int workers = worker_count(execution);
  const VolumeParts parts(shape, needs, workers);
  const Index rows = std::min(parts.rows + 2 * needs.extra_rows, shape.slice.rows);
  const Index rings =
      std::min<Index>(workers, parts.bands * parts.runs) * rows * needs.bytes_per_row;
  return 2 * rings;  // for the tiles, and for coarse rows beyond the border
}

}  // namespace striate
