// How densely weighted points lie about a place, in a space of a few dimensions.
#pragma once

#include <Eigen/Core>

#include "image/plane.hpp"

namespace striate::target {

// One row for each axis, and one column for each point. Zeros pad it to whole vectors.
using Points = Plane<float>;

inline Points blank_points(Index axes, Index count) {
  return Points({axes, round_up(count, kMaxLanes)});
}

// A change of axes after which distances are Mahalanobis distances. It is lower triangular, so the
// first k new axes do the same for the first k old ones.
class Whitening {
 public:
  static constexpr int kMostAxes = 8;
  using Vector = Eigen::Matrix<float, Eigen::Dynamic, 1, 0, kMostAxes, 1>;
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, 0, kMostAxes, kMostAxes>;

  // A distance of `unit` standard deviations becomes 1.
  Whitening(const Vector& mean, const Matrix& covariance, float unit);

  // By the covariance of weighted points, to which `least_variance` is added on each axis for the
  // observer's own uncertainty. The weights sum to 1.
  static Whitening of(const Points& points, const List<float>& weights, float least_variance,
                      float unit);

  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] const Matrix& matrix() const { return matrix_; }
  [[nodiscard]] Points operator()(const Points& points) const;

 private:
  Vector mean_;
  Matrix matrix_;
};

// For each of the first `count` places, the sum over `points` of weight / (1 + distance^2)^2. The
// heavy tail keeps ranking the places that lie far from every point.
List<float> densities(const Points& points, const List<float>& weights, const Points& places,
                      Index count);

}  // namespace striate::target
