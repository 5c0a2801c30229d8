// The pixels that may be cloned into a hole, and the search for the best place among them.
#pragma once

#include <optional>

#include "image/morphology.hpp"
#include "image/pixels.hpp"
#include "striate/local.hpp"
#include "target/canvas.hpp"

namespace striate::target {

class Sources {
 public:
  // `usable` has the image's shape, and marks at least one pixel. `hole` is the largest piece.
  Sources(const Image& image, const Survey& levels, const Marks& usable, Shape hole,
          const Execution& execution);

  // The top left corner of the best clone for the holes in `piece`. Empty if too few places are
  // large enough, which never happens to a single pixel.
  [[nodiscard]] std::optional<Point> best_clone(const Canvas& canvas, const Region& piece,
                                                const Execution& execution) const;

  // A pixel's channels. They are NaN if it is not usable, or lies just outside the image.
  [[nodiscard]] const float* pixel(Index y, Index x) const {
    return &values_(y + margin_, (x + margin_) * channels_);
  }

 private:
  struct Candidate;
  struct Probe;

  [[nodiscard]] bool all_usable(Point corner, Shape piece) const;
  [[nodiscard]] double misfit(const Probe& probe, Point corner, Index step) const;
  [[nodiscard]] Candidate slide(Candidate best, const Probe& probe, Shape piece) const;

  int channels_;
  Shape shape_;
  Index margin_;
  Plane<float> values_;
  Plane<std::int32_t> usable_before_;  // a summed-area table: the count above and left of a pixel
  List<Point> corners_;                // usable pixels, spread evenly
};

}  // namespace striate::target
