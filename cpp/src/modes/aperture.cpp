#include "modes/aperture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modes/mode_kernels.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

// The moments are float32 sums. This much shrinkage outweighs their rounding.
constexpr double kLeastShrinkage = 1e-6;

// A squared radius below this fraction of the centre's squared length is float32 rounding.
constexpr double kResolution = 1e-13;
constexpr double kSmallestSquare = 1e-24;

// The odd cache line keeps rows from sharing cache sets.
Index whitening_stride(Index dims) { return round_up(dims, kWhiteningBlock) + 8; }

bool whiten(const std::vector<double>& matrix, Index dims, Buffer<double>& whitening) {
  const Index stride = whitening_stride(dims);
  const Index size = round_up(dims, kTileRows) * stride;
  std::fill_n(whitening.reserve(2 * size), 2 * size, 0.0);
  double* copy = &whitening[size];
  for (Index i = 0; i < dims; ++i)
    std::copy_n(&matrix[i * dims + i], dims - i, copy + i * stride + i);
  return dispatch<ModeKernels>(
      [&](auto k) { return k.whiten(copy, whitening.data(), dims, stride); });
}

}  // namespace

Metric::Metric(const std::vector<double>& given, Index dims)
    : axis_weights(dims, 1), matrix(dims * dims, 0) {
  const Index size = std::ssize(given);
  require(size == 0 || size == dims || size == dims * dims, "the metric must be ", dims,
          " weights, or a square matrix with that many rows");
  const char* const indefinite = "the metric must be finite, symmetric and positive definite";
  for (Index i = 0; i < dims; ++i) {
    matrix[i * dims + i] = 1;
    if (size != 0) axis_weights[i] = std::sqrt(given[size == dims ? i : i * dims + i]);
    require(axis_weights[i] > 0 && std::isfinite(axis_weights[i]), indefinite);
  }
  inverse = matrix;
  if (size <= dims) return;

  for (Index i = 0; i < dims; ++i) {
    for (Index j = 0; j < i; ++j) {
      const double unit = axis_weights[i] * axis_weights[j];
      const double entry = given[i * dims + j] / unit;
      require(std::abs(entry - given[j * dims + i] / unit) < 1e-5, indefinite);
      matrix[i * dims + j] = matrix[j * dims + i] = entry;
    }
  }
  Buffer<double> whitening;
  require(whiten(matrix, dims, whitening), indefinite);
  std::fill(inverse.begin(), inverse.end(), 0);
  for (Index k = 0; k < dims; ++k) {
    const double* row = &whitening[k * whitening_stride(dims)];
    for (Index i = 0; i <= k; ++i) {
      for (Index j = 0; j <= k; ++j) inverse[i * dims + j] += row[i] * row[j];
    }
  }
}

Aperture::Aperture(const std::vector<float>& start, const Metric& metric)
    : metric_(&metric),
      dims_(std::ssize(start)),
      centre_(start),
      shape_(metric.inverse),
      tiles_(round_up(dims_, kTileRows) * dims_, 0),
      offset_(round_up(dims_, kTileRows), 0) {
  factorise();
}

double Aperture::follow(const Moments& moments, double shrinkage) {
  const double* matrix = metric_->matrix.data();
  const double squared_radius =
      std::transform_reduce(matrix, matrix + dims_ * dims_, moments.covariance.data(), 0.0);
  double squared_step = 0;
  double squared_length = 0;
  for (Index i = 0; i < dims_; ++i) {
    const double* row = matrix + i * dims_;
    squared_step +=
        moments.shift[i] * std::transform_reduce(row, row + dims_, moments.shift.data(), 0.0);
    centre_[i] = static_cast<float>(centre_[i] + moments.shift[i]);
    squared_length += static_cast<double>(centre_[i]) * centre_[i];
  }
  collapsed_ = squared_radius <=
               kResolution * squared_length + kSmallestSquare + kLeastShrinkage * squared_step;
  if (collapsed_) return 0;

  const double round = std::max(shrinkage, kLeastShrinkage * static_cast<double>(dims_));
  const double fitted = (1 - round) * static_cast<double>(dims_) / squared_radius;
  for (Index i = 0; i < dims_ * dims_; ++i) {
    shape_[i] = fitted * moments.covariance[i] + round * metric_->inverse[i];
  }
  leverage_ = fitted;
  thickness_ = round;
  factorise();
  return std::sqrt(squared_step / squared_radius);
}

void Aperture::factorise() {
  require(whiten(shape_, dims_, whitening_),
          "the aperture has collapsed onto a hyperplane: raise the shrinkage");
  const Index stride = whitening_stride(dims_);
  double log_determinant = 0;
  for (Index i = 0; i < dims_; ++i) log_determinant += std::log(whitening_[i * stride + i]);
  const double scale = std::exp(-log_determinant / static_cast<double>(dims_));
  const double unit = 1 / (scale * scale);
  for (double& entry : shape_) entry *= unit;
  leverage_ *= unit;
  thickness_ *= unit;
  for (Index i = 0; i < dims_; ++i) {
    float* tile_row = &tiles_[(i - i % kTileRows) * dims_ + i % kTileRows];
    double offset = 0;
    for (Index j = 0; j <= i; ++j) {
      const auto entry = static_cast<float>(scale * whitening_[i * stride + j]);
      tile_row[j * kTileRows] = entry;
      offset -= static_cast<double>(entry) * centre_[j];
    }
    offset_[i] = static_cast<float>(offset);
  }
}

void Aperture::measure(const float* panel, float* distances) const {
  dispatch<ModeKernels>(
      [&](auto k) { k.distances(panel, dims_, tiles_.data(), offset_.data(), distances); });
}

}  // namespace striate
