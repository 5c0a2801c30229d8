#include "runtime/linear.hpp"

#include <Eigen/Cholesky>

namespace striate {
namespace {

// Eigen reads by columns, so it sees a view's transpose.
template <class T>
auto transposed(View<T> view) {
  using Plain = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic>;
  using Matrix = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
  return Eigen::Map<Matrix, 0, Eigen::OuterStride<>>(view.data, view.columns, view.rows,
                                                     Eigen::OuterStride<>(view.stride));
}

}  // namespace

void invert_cholesky(View<float> covariance) {
  const Eigen::LLT<Eigen::MatrixXf> factors(transposed(covariance));
  Eigen::VectorXf column(covariance.rows);
  for (Index i = 0; i < covariance.rows; ++i) {
    column.setUnit(i);
    factors.matrixL().solveInPlace(column);
    transposed(covariance).row(i) = column;
  }
}

void solve_symmetric(View<const double> matrix, View<double> sides) {
  const Eigen::LDLT<Eigen::MatrixXd> factors(transposed(matrix));
  for (Index i = 0; i < sides.rows; ++i) {
    auto side = Eigen::VectorXd::Map(sides.row(i), sides.columns);
    side = factors.solve(side);
  }
}

}  // namespace striate
