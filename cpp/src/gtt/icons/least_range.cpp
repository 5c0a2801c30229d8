// The patch of least range is the patch u within [-1, 1] whose jet reaches farthest along the
// wanted one, scaled back. So maximise t, where the derivatives of u are t times a given direction.
// That is a linear programme with at most 14 equalities, solved by a primal-dual interior-point
// method.
#include "gtt/icons/least_range.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/parallel.hpp"

namespace striate {
namespace {

using Eigen::ArrayXXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int kMostRangeSteps = 200;
constexpr double kRangeTolerance = 1e-5;

// The matrix A from a patch to its derivatives, scaled to rows of unit length. Each row is a filter
// in x times one in y, so A is applied along one axis at a time.
class Derivatives {
 public:
  explicit Derivatives(const IconBasis& basis)
      : filters_(MatrixXd::Map(basis.filter(0), basis.side, basis.order + 1)),
        lengths_(filters_.colwise().norm()),
        pairs_(basis.side, pair_index(basis.order, basis.order) + 1) {
    filters_.colwise().normalize();
    for (int i = 0; i <= basis.order; ++i) {
      for (int j = 0; j <= basis.order; ++j) {
        if (i + j > 0 && i + j <= basis.order) terms_.emplace_back(i, j);
        pairs_.col(pair_index(i, j)) = filters_.col(i).cwiseProduct(filters_.col(j));
      }
    }
  }

  // A jet's derivatives, in the order and units of A's rows.
  [[nodiscard]] VectorXd of_jet(const IconJet& jet) const {
    return by_term([&](int i, int j) { return jet[jet_index(i, j)] / lengths_[i] / lengths_[j]; });
  }

  // A u.
  [[nodiscard]] VectorXd of_patch(const ArrayXXd& patch) const {
    const MatrixXd all = filters_.transpose() * patch.matrix() * filters_;
    return by_term([&](int i, int j) { return all(i, j); });
  }

  // Aᵀ amounts.
  [[nodiscard]] ArrayXXd sum_of_filters(const VectorXd& amounts) const {
    MatrixXd all = MatrixXd::Zero(filters_.cols(), filters_.cols());
    for (Index k = 0; k < amounts.size(); ++k) all(terms_[k].first, terms_[k].second) = amounts[k];
    return filters_ * all * filters_.transpose();
  }

  // A diag(weights) Aᵀ.
  [[nodiscard]] MatrixXd products(const ArrayXXd& weights) const {
    const MatrixXd all = pairs_.transpose() * weights.matrix() * pairs_;
    return MatrixXd::NullaryExpr(std::ssize(terms_), std::ssize(terms_), [&](Index a, Index b) {
      return all(pair_index(terms_[a].first, terms_[b].first),
                 pair_index(terms_[a].second, terms_[b].second));
    });
  }

 private:
  static int pair_index(int i, int j) {
    return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
  }

  template <class Value>
  [[nodiscard]] VectorXd by_term(const Value& value) const {
    return VectorXd::NullaryExpr(std::ssize(terms_),
                                 [&](Index k) { return value(terms_[k].first, terms_[k].second); });
  }

  MatrixXd filters_;
  VectorXd lengths_;
  MatrixXd pairs_;                          // The products of every two filters.
  std::vector<std::pair<int, int>> terms_;  // Each row's order in x and in y.
};

// The longest step, up to 1, that keeps positive some values which shrink at up to this rate.
double safe_step(double rate) { return 0.95 / std::max(rate, 0.95); }

}  // namespace

void least_range(const IconBasis& basis, const IconJet& jet, float* icon,
                 const Execution& execution) {
  const Derivatives derivatives(basis);
  const VectorXd wanted = derivatives.of_jet(jet);
  auto result = Eigen::ArrayXXf::Map(icon, basis.side, basis.side);
  result.setZero();
  if (wanted.norm() == 0) return;
  const VectorXd direction = wanted.normalized();

  // `upper` and `lower` are the multipliers of u ≤ 1 and u ≥ -1. Every iterate is feasible, so the
  // duality gap bounds the error in `reach`, which is t.
  const ArrayXXd start = derivatives.sum_of_filters(direction);
  ArrayXXd u = ArrayXXd::Zero(basis.side, basis.side);
  ArrayXXd upper = start.max(0) + start.abs().mean();
  ArrayXXd lower = upper - start;
  double reach = 0;
  double centring = 0.2;
  for (int step = 0; step < kMostRangeSteps; ++step) {
    checkpoint(execution);
    const double gap = ((1 - u) * upper + (1 + u) * lower).sum();
    if (gap <= kRangeTolerance * reach) break;
    const double barrier = centring * gap / static_cast<double>(2 * u.size());

    // Newton's step. Each pixel yields to the push on it in proportion to its freedom, and a sum of
    // the filters corrects that move so that the jet changes only along the direction.
    const ArrayXXd above = (1 - u).inverse();
    const ArrayXXd below = (1 + u).inverse();
    const ArrayXXd freedom = (upper * above + lower * below).inverse();
    const ArrayXXd push = freedom * (upper - lower - barrier * (above - below));
    const Eigen::LDLT<MatrixXd> system(derivatives.products(freedom));
    const VectorXd undo = system.solve(derivatives.of_patch(push));
    const VectorXd advance = system.solve(direction);
    const double farther = direction.dot(undo) / direction.dot(advance);
    const ArrayXXd move = push + freedom * derivatives.sum_of_filters(farther * advance - undo);
    const ArrayXXd upper_move = (barrier + upper * move) * above - upper;
    const ArrayXXd lower_move = (barrier - lower * move) * below - lower;

    const double primal = safe_step((move * above).max(-move * below).maxCoeff());
    const double dual = safe_step(-(upper_move / upper).min(lower_move / lower).minCoeff());
    u += primal * move;
    reach += primal * farther;
    upper += dual * upper_move;
    lower += dual * lower_move;
    centring = std::min(primal, dual) > 0.5 ? 0.1 : 0.4;
  }
  result = (wanted.norm() / reach * u).cast<float>();
}

}  // namespace striate
