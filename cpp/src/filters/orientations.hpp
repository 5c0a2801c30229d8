// What the banks of oriented filters share: a grid of scales by orientations.
#pragma once

#include <span>
#include <vector>

#include "striate/filter_set.hpp"

namespace striate {

// Checks the grid. `angles` may be empty.
void require_scales_and_angles(std::span<const double> wavelengths, int orientations,
                               std::span<const double> angles);

// Checks a bandwidth that is `common` to all scales, unless `by_scale` gives one for each.
void require_bandwidths(const char* name, double common, std::span<const double> by_scale,
                        Index scales, double least, double most);

inline double at_scale(double common, std::span<const double> by_scale, Index scale) {
  return by_scale.empty() ? common : by_scale[scale];
}

// The given angles, or else `count` evenly spaced from 0 to pi.
class Orientations {
 public:
  Orientations(int count, std::span<const double> given);

  [[nodiscard]] std::span<const double> angles() const { return angles_; }  // from -pi to pi
  // As FilterSet's, for filters that are numbered by scale and then by orientation.
  [[nodiscard]] int mirror_partner(int filter) const;

 private:
  std::vector<double> angles_;
  std::vector<int> partners_;
};

}  // namespace striate
