// Jets of volumes. A slice's 3-D jet is the 2-D jets of its derivatives in z:
//
//   slices --sample rows--> ring of recent slices --filter along z--> one JetLayer per derivative
//
// A part of the volume is a band of rows in a run of slices. One thread works through it, and its
// ring holds only that band. Rows are thinned before they enter the ring, so as sigma grows and the
// ring needs more slices, each has fewer rows: the time per voxel does not grow.
#pragma once

#include "filters/jet/tile.hpp"

namespace striate {

struct VolumeShape {
  Index depth = 0;
  Shape slice;
};

// What it costs to filter a part.
struct PartNeeds {
  Index bytes_per_row = 0;  // of scratch memory
  Index extra_rows = 0;     // that it reads above its band, and again below
  Index extra_slices = 0;   // that it reads before its run, and again after
};

struct VolumeFilters {
  JetFilters within_slice;
  GaussianAxis along_z;  // never coarse
  int order = 0;

  static VolumeFilters derivatives(double sigma, Spacing spacing, int order);
  static VolumeFilters average(double sigma, Spacing spacing);

  // Those of a SliceFilter.
  [[nodiscard]] PartNeeds needs(VolumeShape shape, int components) const;
};

// Filters a band of rows along z, four slices at a time, in a volume with some `components`.
class SliceFilter {
 public:
  SliceFilter(const VolumeFilters& filters, VolumeShape shape, Stretch rows, int components);

  // Makes the layers of slice z ready; z must never fall. First it calls supply(slice) for each
  // slice that it lacks, in order, and that must `store` every component.
  template <class Supply>
  void move_to(Index z, const Supply& supply) {
    const Index first = z - z % kTogether;
    if (first == ready_) return;
    const Stretch read = slices_for(first);
    for (next_ = std::max(next_, read.first); next_ < read.last; ++next_) supply(next_);
    filter(first, read);
  }

  // The same for a volume of one component that is given as images.
  void move_to(Index z, std::span<const Image> slices, const Survey& levels,
               const Execution& execution) {
    move_to(z, [&](Index slice) { store(slice, 0, {slices[slice], levels}, execution); });
  }

  // The source must have the support of the filters down the columns, for the band.
  void store(Index slice, int component, const RowSource& source, const Execution& execution);

  // A derivative in z, whose 2-D jet has the rest of the filters' order.
  [[nodiscard]] JetLayer layer(Index z, int along_z, int component = 0) const;

 private:
  static constexpr Index kTogether = RowMix::kOutputs;

  [[nodiscard]] Stretch slices_for(Index first) const;
  [[nodiscard]] float* stored(Index slice) const { return &ring_[slice % ring_slices_ * stride_]; }
  [[nodiscard]] float* result(Index z, int along_z) const {
    return &results_[(along_z * kTogether + z % kTogether) * stride_];
  }
  void filter(Index first, Stretch read);

  const VolumeFilters& filters_;
  Index depth_;
  RowSampler sampler_;
  Index size_;  // floats in the band of one slice, with its components one after another
  Index stride_;
  Index ring_slices_;
  Index next_ = 0;    // the first slice that is not yet in the ring
  Index ready_ = -1;  // the first of the slices in `results_`
  Buffer<float> ring_;
  Buffer<float> results_;
};

// How a volume is cut. Both sizes are multiples of four, so the cuts never change a result.
struct VolumeParts {
  VolumeParts(VolumeShape shape, const PartNeeds& needs, int workers);

  Index rows;
  Index slices;
  Index bands;
  Index runs;
};

// Shares out a volume among the threads, as work(run of slices, band of rows).
template <class Work>
void for_volume_parts(VolumeShape shape, const PartNeeds& needs, const Execution& execution,
                      const Work& work) {
  const VolumeParts parts(shape, needs, worker_count(execution));
  parallel_for(parts.runs * parts.bands, execution, [&](Index part, int) {
    const Index z = part / parts.bands * parts.slices;
    const Index top = part % parts.bands * parts.rows;
    work(Stretch{z, std::min(z + parts.slices, shape.depth)},
         Stretch{top, std::min(top + parts.rows, shape.slice.rows)});
  });
}

// About the most scratch memory that all threads of for_volume_parts hold at once.
Index volume_scratch_bytes(VolumeShape shape, const PartNeeds& needs, const Execution& execution);

}  // namespace striate
