// The first stages of a jet: thinning out the rows when sigma allows, and filtering along each.
#pragma once

#include <span>

#include "filters/jet/gaussian_axis.hpp"
#include "image/pixels.hpp"
#include "runtime/scratch.hpp"

namespace striate {

// Where a filter gets its rows: from an image, as normalised grey values, or from scratch memory.
class RowSource {
 public:
  RowSource() = default;
  RowSource(const Image& image, const Survey& levels)
      : shape_(image.shape), image_(&image), levels_(&levels) {}
  // `held` has the rows from `top` on, of a plane with `rows` in all. No others may be read.
  RowSource(View<const float> held, Index top, Index rows)
      : shape_{rows, held.columns}, held_(held), top_(top) {}

  [[nodiscard]] Index rows() const { return shape_.rows; }
  [[nodiscard]] Index columns() const { return shape_.columns; }
  void read(Index y, Index first, Index count, float* out) const;

 private:
  Shape shape_;
  const Image* image_ = nullptr;
  const Survey* levels_ = nullptr;
  View<const float> held_;
  Index top_ = 0;
};

// Makes the rows from which an axis's filters work out some `outputs`, for planes of one shape.
// They are the plane's own rows, or for a coarse axis, one row in `step` of its vertical blur.
class RowSampler {
 public:
  RowSampler(const GaussianAxis& axis, Shape plane, Stretch outputs);

  // Floats that the rows take.
  [[nodiscard]] Index size() const { return samples_.size() * plane_.columns; }

  // Writes the rows to `memory`. The source must have the axis's support() for the outputs.
  void sample(const RowSource& source, float* memory, const Execution& execution) const;

  // Reads what `sample` wrote there.
  [[nodiscard]] RowSource held(const float* memory) const {
    return {{memory, {samples_.size(), plane_.columns}}, samples_.first, all_samples_};
  }

 private:
  // Four coarse rows: the plane's rows that they mix, and where their weights start.
  struct Group {
    Stretch mixed;
    Index weights;
  };

  void thin(const RowSource& source, std::span<const Group> groups, Index left,
            View<float> out) const;

  Shape plane_;
  Stretch samples_;
  Index all_samples_;
  List<Group> groups_;  // none unless the axis is coarse
  List<float> weights_;
};

// The source for an axis's filters: `source` itself, or if the axis is coarse, rows in `memory`.
RowSource thinned(const RowSource& source, const GaussianAxis& axis, Stretch outputs,
                  Buffer<float>& memory, const Execution& execution);

// Takes the derivatives 0..order along part of a row.
class RowFilter {
 public:
  // `first` is a multiple of the axis's step. Each of `out` has room for capacity() floats.
  void operator()(const RowSource& source, Index y, Index first, Index count,
                  const GaussianAxis& axis, int order, float* const* out);

  static Index capacity(Index count, const GaussianAxis& axis);

 private:
  const float* read_mirrored(const RowSource& source, Index y, Index first, Index count,
                             Index margin);
  void interpolate(const float* coarse, Index count, const GaussianAxis& axis, int order,
                   float* const* out);

  Buffer<float> padded_;
  Buffer<float> coarse_;
  List<float> zeros_;
};

}  // namespace striate
