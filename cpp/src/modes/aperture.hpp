// The Gaussian window of mean shift, and the metric that it is drawn toward.
#pragma once

#include <vector>

#include "runtime/scratch.hpp"
#include "striate/view.hpp"

namespace striate {

// The metric M, split as D R D with D diagonal. The cloud absorbs D, which leaves R.
struct Metric {
  // Checks `given` (see `ModeOptions::metric`).
  Metric(const std::vector<double>& given, Index dims);

  std::vector<double> axis_weights;  // D
  std::vector<double> matrix;        // R
  std::vector<double> inverse;       // R⁻¹
};

// Weighted moments of the samples about an aperture's centre.
struct Moments {
  std::vector<double> shift;
  std::vector<double> covariance;
};

// Σ = shape / sharpness, with det(shape) = 1, so that size and shape can be set apart.
class Aperture {
 public:
  // A sphere of the metric.
  Aperture(const std::vector<float>& start, const Metric& metric);

  // Moves to the weighted mean, and takes the shape of the shrunken covariance. Returns the step
  // as a fraction of the samples' radius, or 0 if they have none, which sets `collapsed`.
  double follow(const Moments& moments, double shrinkage);

  // |W x + offset|² of a panel's samples: their squared distances under `shape`.
  void measure(const float* panel, float* distances) const;

  [[nodiscard]] const std::vector<float>& centre() const { return centre_; }
  [[nodiscard]] const std::vector<double>& shape() const { return shape_; }
  // A sample y with share s of the weight has added leverage × s × y yᵀ to `shape`.
  [[nodiscard]] double leverage() const { return leverage_; }
  // The variance of `shape` in any direction in which the samples do not vary.
  [[nodiscard]] double thickness() const { return thickness_; }
  [[nodiscard]] bool collapsed() const { return collapsed_; }

 private:
  void factorise();

  const Metric* metric_;
  Index dims_;
  std::vector<float> centre_;
  std::vector<double> shape_;
  Buffer<double> whitening_;
  std::vector<float> tiles_;
  std::vector<float> offset_;
  double leverage_ = 0;
  double thickness_ = 1;
  bool collapsed_ = false;
};

}  // namespace striate
