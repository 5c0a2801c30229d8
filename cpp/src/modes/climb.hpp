// One run of mean shift, from a wide aperture to a peak. Each step:
//
//   1. lowers the pessimism z, and takes in more samples, until both have their final values;
//   2. measures the samples' distances from the aperture;
//   3. scales the aperture to a maximum of the score J, which gives the samples their weights;
//   4. thins out the light samples;
//   5. moves the aperture to the weighted mean, and shapes it like the weighted covariance.
#pragma once

#include <vector>

#include "modes/neighbourhood.hpp"
#include "striate/mode.hpp"

namespace striate {

struct Start {
  std::vector<float> centre;
  double share;  // Of the samples, that the first aperture holds.
};

// Returns the peak in the cloud's coordinates, and sets each sample's share of its aperture.
// The samples lie in a flat of `spanned` dimensions, and densities are taken within it. In the
// whole space they would grow without end as the aperture shrank, until few samples were left.
Peak climb(const Cloud& cloud, Index spanned, const Start& start, const Metric& metric,
           const ModeOptions& options, Neighbourhood& neighbourhood, std::vector<float>& shares,
           const Execution& execution);

}  // namespace striate
