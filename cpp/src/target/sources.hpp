// The pixels that may be cloned, and the search among them.
#pragma once

#include "image/pixels.hpp"
#include "target/canvas.hpp"
#include "target/clone_kernels.hpp"

namespace striate::target {

class Sources {
 public:
  // `usable` has the image's shape, and marks some pixel.
  Sources(const Image& image, const Survey& levels, const Marks& usable, Shape hole,
          const Execution& execution);

  // The first pixel of the best clone for `piece`. Null if there is too little choice, which never
  // happens to a single pixel.
  [[nodiscard]] const float* best_clone(const Canvas& canvas, const Region& piece,
                                        const Execution& execution) const;

  // From a pixel to another, in floats. A pixel that is no source, or in the margin, is NaN.
  [[nodiscard]] Index offset(Index down, Index across) const {
    return down * values_.shape().columns + across * channels_;
  }

  // Widens each channel's range to hold every source.
  void widen(float* low, float* high) const;

 private:
  struct Place {
    Index y;
    Index x;
  };
  class Samples;

  [[nodiscard]] const float* pixel(Place at) const {
    return &values_[offset(at.y + margin_, at.x + margin_)];
  }
  [[nodiscard]] bool all_source(Place corner, Shape piece) const;
  [[nodiscard]] Choice slide(Choice choice, const Probe& probe, Shape piece) const;

  int channels_;
  Shape shape_;
  Index margin_;
  Plane<float> values_;
  Plane<std::int32_t> sources_before_;  // a summed-area table
  List<Place> corners_;                 // sources, spread evenly
};

}  // namespace striate::target
