#include "target/distinctness/density.hpp"

#include "runtime/linear.hpp"
#include "target/distinctness/density_kernels.hpp"

namespace striate::target {

Whitening::Whitening(const Vector& mean, const Matrix& covariance, float unit)
    : mean_(mean), matrix_(covariance) {
  invert_cholesky({matrix_.data(), {mean.size(), mean.size()}});
  matrix_ = Matrix(matrix_.transpose() / unit);  // a view's rows are Eigen's columns
}

Whitening Whitening::of(const Points& points, const List<float>& weights, float least_variance,
                        float unit) {
  const Index axes = points.shape().rows;
  Vector mean(axes);
  Matrix covariance(axes, axes);
  dispatch<DensityKernels>([&](auto kernels) {
    kernels.moments(points.view(), weights.data(), mean.data(), covariance.data());
  });
  covariance.diagonal().array() += least_variance;
  return {mean, covariance, unit};
}

Points Whitening::operator()(const Points& points) const {
  Points white(points.shape());
  dispatch<DensityKernels>([&](auto kernels) {
    kernels.transform(points.view(), mean_.data(), matrix_.data(), white.view());
  });
  return white;
}

List<float> densities(const Points& points, const List<float>& weights, const Points& places,
                      Index count) {
  List<float> sums(count);
  dispatch<DensityKernels>([&](auto kernels) {
    kernels.densities(points.view(), weights.data(), places.view(), count, sums.data());
  });
  return sums;
}

}  // namespace striate::target
