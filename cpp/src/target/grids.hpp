// Masks, sums and means over whole grids.
#pragma once

#include <cstdint>

#include "image/plane.hpp"

namespace striate::target {

using Marks = Plane<std::uint8_t>;

// Sets every pixel within `reach` of a set one, in rows and in columns.
void dilate(Marks& marks, Index reach);

// Pixels whose `share` is above `fraction` of the largest, so that a small thing keeps some.
Marks mostly(const Plane<float>& share, float fraction);

Plane<float> as_weights(const Marks& marks);

double total(const Plane<float>& values);

// Weighted means of grids that have the shape of `weights`; 0 if all weights are.
class Average {
 public:
  explicit Average(const Plane<float>& weights);
  double operator()(const float* values) const;

 private:
  const Plane<float>& weights_;
  double total_;
};

// The sum of values * weights over the square of side 2 * radius + 1 about each pixel.
Plane<float> patch_sums(const float* values, const Plane<float>& weights, Index radius);

}  // namespace striate::target
