// The two ways to explain an image's cells. Each finds more parts than are wanted, and merges those
// that the image does not keep apart. Without a `count`, it chooses one.
#pragma once

#include <algorithm>
#include <optional>

#include "rgff/cells.hpp"

namespace striate::rgff {

struct Fit {
  Matrix signatures;  // a row for each pattern, and a column for each filter
  Matrix presence;    // a row for each pattern, and a column for each cell, which sums to 1
};

struct RegionFit {
  Fit fit;
  Matrix unasked;  // the presence of the regions that it would choose without a `count`
};

RegionFit fit_regions(const CellMeans& means, const LogGaborBank& bank, std::optional<int> count,
                      const Execution& execution);

Fit fit_layers(const CellMeans& means, const LogGaborBank& bank, std::optional<int> count,
               const Execution& execution);

// A filter's wavelength, in units of the bank's shortest.
inline float relative_wavelength(const LogGaborBank& bank, Index filter) {
  return static_cast<float>(bank.wavelengths[filter / bank.orientations] /
                            std::ranges::min(bank.wavelengths));
}

}  // namespace striate::rgff
