// The noise threshold, from the median amplitude at the finest scale.
//
// The leading bits of positive floats sort as they do, so they index a histogram with bins 2 to 3%
// wide, inside which the median is interpolated. In units of the image's range, the bins ignore
// exposure. Unlike medians, the histograms of an image's parts can be added up.
#pragma once

#include "image/plane.hpp"
#include "striate/congruency_parts.hpp"

namespace striate {

// Counts a part's amplitudes, at the pixels that are in the mask and in no blank block. It keeps a
// histogram for each of two orientations and each worker.
class AmplitudeCounter {
 public:
  // Responses will come divided by `scale`.
  AmplitudeCounter(const ImagePart& part, Mask mask, double scale, const Execution& execution);

  // Row y of the part's core.
  void count(int member, int worker, Index y, const float* even, const float* odd);

  // Adds one orientation's counts to kNoiseBins totals, and starts it afresh.
  void move_counts(int member, std::int64_t* totals);

 private:
  Index columns_;
  Mask mask_;
  Plane<std::uint8_t> blank_;  // empty if the image has no blank value
  float unit_;                 // multiplies squared amplitudes
  Plane<std::int32_t> counts_;
};

// From one orientation's kNoiseBins counts; in the image's units.
double noise_threshold(const LogGaborBank& bank, const PhaseLevels& levels,
                       const std::int64_t* counts, double k);

}  // namespace striate
