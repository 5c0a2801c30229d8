// Gaussian derivative filters along one axis, at a cost that does not grow with sigma.
#pragma once

#include <algorithm>

#include "runtime/scratch.hpp"
#include "striate/jet.hpp"

namespace striate {

// The positions [first, last) along an axis.
struct Stretch {
  Index first = 0;
  Index last = 0;

  [[nodiscard]] Index size() const { return last - first; }
};

// The part of a line of `size` that a stretch of its endless mirror image shows.
inline Stretch folded(Stretch wide, Index size) {
  return {std::max<Index>(0, std::min(wide.first, 2 * size - wide.last)),
          std::min(size, std::max(wide.last, -wide.first))};
}

// Filters for the derivatives 0..order along one axis, each times sigma^n.
//
// With `step` 1 they apply to the samples themselves. Otherwise the Gaussian is split in two,
// since variances add: `blur` leaves a signal so smooth that every step-th sample holds all of
// it, and the derivative filters interpolate between those coarse samples.
struct GaussianAxis {
  static constexpr Index kCoarseTaps = 16;

  Index step = 1;
  Index period = 1;                    // Outputs that share their coarse samples: one step, or two.
  Index length = 0;                    // Taps in each derivative filter.
  List<float> taps;                    // [derivative][tap][position % period]
  Index zeros[kMaxJetOrder + 1] = {};  // Taps of zero at each end of a filter.
  Index blur_radius = 0;
  List<float> blur;  // 2 * blur_radius + 1 taps, then zeros up to a whole vector.

  // Takes the longest accurate step whose period is a multiple of `granule`, or else a step of 1.
  // Along a row the granule is a vector, so that a period fills whole vectors.
  void design(double sigma, int order, Index granule);

  // As `design` at order 0, but with no negative tap at any sigma, so that it makes true averages.
  void design_average(double sigma, Index granule);

  [[nodiscard]] bool coarse() const { return step > 1; }

  // The first sample, or coarse sample, that the filters read for an output at `position`.
  [[nodiscard]] Index first(Index position) const {
    return coarse() ? position / period * (period / step) : position - length / 2;
  }

  // The position of a coarse sample. Sample 0 lies before the signal's start.
  [[nodiscard]] Index position(Index sample) const {
    return (sample - (kCoarseTaps / 2 - 1)) * step;
  }

  // How many samples, or coarse samples, stand for a line of `size`. Coarse ones come in fours.
  [[nodiscard]] Index samples(Index size) const;

  // Those of them that the filters read for `outputs`.
  [[nodiscard]] Stretch samples_for(Stretch outputs, Index size) const;

  // The positions on the line from which those samples are made.
  [[nodiscard]] Stretch support(Stretch outputs, Index size) const;

  // About how far the support reaches beyond the outputs.
  [[nodiscard]] Index reach() const {
    return coarse() ? kCoarseTaps / 2 * step + blur_radius : length / 2;
  }

  // One tap of one filter, for each position in a period.
  [[nodiscard]] const float* tap(int derivative, Index index) const {
    return taps.data() + (derivative * length + index) * period;
  }
};

}  // namespace striate
