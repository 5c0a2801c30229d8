#include "gtt/icons/basis.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <numbers>

#include "filters/jet/kernels.hpp"
#include "striate/icons.hpp"

namespace striate {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// The orthonormal cosines diagonalise the Laplacian of a patch with free edges.
class InverseLaplacian {
 public:
  explicit InverseLaplacian(Index side) : cosines_(side, side), gains_(side, side) {
    const double step = std::numbers::pi / static_cast<double>(side);
    for (Index k = 0; k < side; ++k) {
      for (Index x = 0; x < side; ++x) {
        cosines_(x, k) = std::cos(step * k * (x + 0.5));
        gains_(x, k) = x + k == 0 ? 0 : 1 / (4 - 2 * std::cos(step * k) - 2 * std::cos(step * x));
      }
      cosines_.col(k).normalize();
    }
  }

  // Of the outer product of two filters.
  [[nodiscard]] MatrixXd operator()(const VectorXd& across, const VectorXd& down) const {
    const MatrixXd spectrum = (cosines_.transpose() * across) * (down.transpose() * cosines_);
    return cosines_ * spectrum.cwiseProduct(gains_) * cosines_.transpose();
  }

 private:
  MatrixXd cosines_;
  MatrixXd gains_;
};

// Variance and roughness are quadratic. By Lagrange's method, their icons are sums of the filters:
// as they stand, or under the inverse Laplacian.
MatrixXd unit_icons(const MatrixXd& filters, bool smoothest) {
  const Index side = filters.rows();
  const auto order = static_cast<int>(filters.cols() - 1);
  const InverseLaplacian smoothed(smoothest ? side : 0);
  MatrixXd measures(side * side, jet_terms(order) - 1);
  MatrixXd shapes(side * side, jet_terms(order) - 1);
  for (int i = 0; i <= order; ++i) {
    for (int j = i == 0 ? 1 : 0; i + j <= order; ++j) {
      const MatrixXd outer = filters.col(i) * filters.col(j).transpose();
      const MatrixXd shape = smoothest ? smoothed(filters.col(i), filters.col(j)) : outer;
      measures.col(jet_index(i, j) - 1) = outer.reshaped();
      shapes.col(jet_index(i, j) - 1) = shape.reshaped();
    }
  }
  const MatrixXd responses = shapes.transpose() * measures;
  MatrixXd icons = responses.ldlt().solve(shapes.transpose()).transpose();
  const MatrixXd blur = filters.col(0) * filters.col(0).transpose();
  for (auto icon : icons.colwise()) icon.array() -= icon.dot(blur.reshaped());
  return icons;
}

}  // namespace

std::vector<double> centre_filters(double sigma, int order, Index side) {
  const Eigen::MatrixXf impulses = Eigen::MatrixXf::Identity(side, side);
  std::vector<float> responses(side * (order + 1) * side);
  const Stack<float> jets(responses.data(), side, {order + 1, side});
  profile_jets(Image(impulses.data(), {side, side}), sigma, order, jets, {.threads = 1});
  std::vector<double> weights(kIconFilters * side);
  auto filters = MatrixXd::Map(weights.data(), side, kIconFilters);
  for (int n = 0; n <= order; ++n) {
    for (Index x = 0; x < side; ++x) filters(x, n) = jets[x](n, side / 2);
    const double sum = filters.col(n).sum();
    if (n == 0) filters.col(0) /= sum;
    if (n > 0) filters.col(n) -= sum * filters.col(0);
  }
  return weights;
}

void IconBasis::design(double scale, int highest, bool smoothest) {
  if (sigma == scale && order == highest && smooth == smoothest) return;
  side = icon_side(scale);
  sigma = 0;  // until all is ready
  filters = centre_filters(scale, highest, side);
  unit_stride = round_up(side * side, kMaxLanes);
  const Index terms = jet_terms(highest);
  auto stored = Eigen::MatrixXf::Map(units.reserve(unit_stride * terms), unit_stride, terms);
  stored.setZero();
  if (highest > 0) {
    const MatrixXd columns = MatrixXd::Map(filters.data(), side, highest + 1);
    stored.topRightCorner(side * side, terms - 1) = unit_icons(columns, smoothest).cast<float>();
  }
  order = highest;
  smooth = smoothest;
  sigma = scale;
}

IconJet IconBasis::measure(const float* icon) const {
  IconJet jet{};
  for (Index y = 0; y < side; ++y) {
    const auto row = Eigen::VectorXf::Map(icon + y * side, side).cast<double>();
    for (int i = 0; i <= order; ++i) {
      const double across = row.dot(VectorXd::Map(filter(i), side));
      for (int j = 0; i + j <= order; ++j) jet[jet_index(i, j)] += across * filter(j)[y];
    }
  }
  return jet;
}

void IconBasis::combine(std::span<const IconJet> jets, float* icons) const {
  constexpr Index kTogether = RowMix::kOutputs;
  const Index count = jet_terms(order) - 1;
  const float* rows[kIconTerms];
  for (Index term = 0; term < count; ++term) rows[term] = &units[(term + 1) * unit_stride];
  for (Index first = 0; first < std::ssize(jets); first += kTogether) {
    float weights[kIconTerms * kTogether];
    RowMix mix{.rows = rows,
               .count = count,
               .reference = units.data(),
               .weights = weights,
               .width = side * side};
    for (Index k = 0; k < kTogether; ++k) {  // the last jet is repeated to fill its group
      const Index i = std::min(first + k, std::ssize(jets) - 1);
      for (Index term = 0; term < count; ++term) {
        weights[term * kTogether + k] = static_cast<float>(jets[i][term + 1]);
      }
      mix.offsets[k] = static_cast<float>(jets[i][0]);
      mix.out[k] = icons + i * side * side;
    }
    dispatch<JetKernels>([&](auto kernels) { kernels.mix_rows(mix); });
  }
}

}  // namespace striate
