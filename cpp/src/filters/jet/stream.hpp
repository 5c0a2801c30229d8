// The jet of one image, which goes to planes or to a sink, and the checks that all jets share.
#pragma once

#include "image/pixels.hpp"
#include "striate/jet.hpp"

namespace striate {

struct JetTask {
  const Image& image;
  const Survey& levels;
  double sigma;
  int order;
  bool along_rows_only = false;  // then term n is the nth derivative in x
  // A sink's first term may be a nearby row, blurred along x only. That is exact where the image
  // is nearly flat, and saves a sixth of a second-order jet's work down the columns.
  bool rough_level = false;
  Spacing spacing = {};
};

// Takes the jet of pixels [x, x + count) of row y, on any thread, while it is in cache.
class JetSink {
 public:
  // The terms are those of read_row's values, times sigma^n, and are readable in whole vectors.
  virtual void take(const float* const* terms, Index y, Index x, Index count) const = 0;

 protected:
  ~JetSink() = default;
};

// Unlike a band-pass filter, a jet includes the image's level, so that too must fit float32.
Survey survey_for_values(const Image& image, const Execution& execution);

// The same for all slices of a volume together.
Survey survey_volume(std::span<const Image> slices, const Execution& execution);

void require_depth(Index slices);

void require_jet(double sigma, int order);

// The same for a sigma in the units of `spacing`, on a grid with 2 or 3 axes.
void require_jet(double sigma, int order, Spacing spacing, int axes);

// Refuses units in which float32 cannot hold a derivative of this order, raised to `power`.
void require_derivative_range(const Survey& levels, Spacing spacing, int axes, int order,
                              int power = 1);

// For jets that a caller gives, one in each row.
void require_finite_jets(View<const float> jets);

// Checks that an output has `each` planes of the images' shape for every image.
void require_planes(std::span<const Image> images, Index each, Index planes, Shape shape);

// Writes the terms in the image's own units.
void write_jet(const JetTask& task, Stack<float> out, const Execution& execution);

void stream_jet(const JetTask& task, const JetSink& sink, const Execution& execution);

}  // namespace striate
