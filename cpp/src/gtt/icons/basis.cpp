#include "gtt/icons/basis.hpp"

#include <Eigen/Core>
#include <cmath>
#include <numbers>

#include "runtime/linear.hpp"
#include "striate/icons.hpp"

namespace striate {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// Aᵀ B, without Eigen's blocked algorithm, which is for large matrices and slow to compile.
MatrixXd column_products(const MatrixXd& a, const MatrixXd& b) {
  return a.transpose().lazyProduct(b);
}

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
    const VectorXd in_x = column_products(cosines_, across);
    const VectorXd in_y = column_products(cosines_, down);
    const MatrixXd spectrum = (in_x * in_y.transpose()).cwiseProduct(gains_);
    const MatrixXd by_place = cosines_.transpose();
    return column_products(column_products(spectrum, by_place), by_place);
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
  const MatrixXd responses = column_products(shapes, measures);
  const Index terms = responses.rows();
  MatrixXd inverse = MatrixXd::Identity(terms, terms);
  solve_symmetric({responses.data(), {terms, terms}}, {inverse.data(), {terms, terms}});
  MatrixXd icons = shapes.lazyProduct(inverse);
  const MatrixXd blur = filters.col(0) * filters.col(0).transpose();
  for (auto icon : icons.colwise()) icon.array() -= icon.dot(blur.reshaped());
  return icons;
}

std::vector<double> centre_filters(double sigma, int order, Index side) {
  const Eigen::MatrixXf impulses = Eigen::MatrixXf::Identity(side, side);
  std::vector<float> responses(side * (order + 1) * side);
  const Stack<float> jets(responses.data(), side, {order + 1, side});
  profile_jets(Image(impulses.data(), {side, side}), sigma, order, jets, {.threads = 1});
  std::vector<double> weights((order + 1) * side);
  auto filters = MatrixXd::Map(weights.data(), side, order + 1);
  for (int n = 0; n <= order; ++n) {
    for (Index x = 0; x < side; ++x) filters(x, n) = jets[x](n, side / 2);
    const double sum = filters.col(n).sum();
    if (n == 0) filters.col(0) /= sum;
    if (n > 0) filters.col(n) -= sum * filters.col(0);
  }
  return weights;
}

}  // namespace

IconBasis::IconBasis(double sigma, int highest_order, bool smoothest)
    : order(highest_order),
      side(icon_side(sigma)),
      filters(centre_filters(sigma, order, side)),
      units(side * side * (jet_terms(order) - 1)) {
  if (order == 0) return;
  const MatrixXd icons = unit_icons(MatrixXd::Map(filters.data(), side, order + 1), smoothest);
  Eigen::MatrixXf::Map(units.data(), icons.rows(), icons.cols()) = icons.cast<float>();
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

void IconBasis::add_icon(const IconJet& jet, float* icon) const {
  const Index derivatives = jet_terms(order) - 1;
  auto pixels = Eigen::VectorXf::Map(icon, side * side);
  pixels.noalias() += Eigen::MatrixXf::Map(units.data(), side * side, derivatives) *
                      VectorXd::Map(&jet[1], derivatives).cast<float>();
  pixels.array() += static_cast<float>(jet[0]);
}

}  // namespace striate
