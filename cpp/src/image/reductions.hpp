// Sums and means over planes.
#pragma once

#include "image/plane.hpp"

namespace striate {

// These add short runs in float32 and the runs in float64, so long sums lose no precision.
double sum_of(const Plane<float>& values);
double dot_product(const float* a, const float* b, Index count);

// The largest value, or 0 if that is more.
float peak_of(const float* values, Index count);

// Takes means of many planes with one set of weights, which must outlive it.
class WeightedMean {
 public:
  explicit WeightedMean(const Plane<float>& weights) : weights_(weights), total_(sum_of(weights)) {}

  // `values` is a plane of the weights' shape. The mean is 0 if every weight is.
  double operator()(const float* values) const {
    return total_ > 0 ? dot_product(values, &weights_[0], weights_.size()) / total_ : 0;
  }

 private:
  const Plane<float>& weights_;
  double total_;
};

}  // namespace striate
