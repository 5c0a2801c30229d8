// The first stages of a jet: thinning out the rows when sigma allows, and filtering along each.
#pragma once

#include "filters/jet/gaussian_axis.hpp"
#include "image/pixels.hpp"
#include "runtime/scratch.hpp"

namespace striate {

// Rows of normalised grey values: the image's own, or the coarse ones that stand for them.
struct RowSource {
  const Image& image;
  const Survey& levels;
  View<const float> coarse;  // empty while the image's own rows serve

  [[nodiscard]] Index rows() const { return coarse.data ? coarse.rows : image.shape.rows; }
  void read(Index y, Index first, Index count, float* out) const;
};

// Blurs an image down its columns and keeps one row in `axis.step`. The result lies in `memory`.
View<const float> thin_rows(const RowSource& source, const GaussianAxis& axis,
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
