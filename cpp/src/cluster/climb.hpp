// One run of mean shift, from a wide aperture to a peak.
#pragma once

#include <vector>

#include "cluster/neighbourhood.hpp"
#include "striate/mode.hpp"

namespace striate {

struct Start {
  std::vector<float> centre;
  double share;  // Of the samples, that the first aperture holds.
};

// Returns the peak in the cloud's coordinates, and sets each sample's share of its aperture.
Peak climb(const Cloud& cloud, const Start& start, const Metric& metric, const ModeOptions& options,
           Neighbourhood& neighbourhood, std::vector<float>& shares, const Execution& execution);

}  // namespace striate
