// The patch of least range is the patch within [-1, 1] whose jet reaches farthest along the
// wanted one, scaled back. That is a linear programme with at most 14 equalities, solved here by a
// primal-dual interior-point method.
#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <utility>
#include <vector>

#include "gtt/metamer_checks.hpp"
#include "runtime/parallel.hpp"
#include "striate/metamers.hpp"

namespace striate {
namespace {

using Patch = Eigen::ArrayXXd;  // indexed (x, y)
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The linear map from a patch to its derivatives. It is separable, and so is its weighted square.
class Measurement {
 public:
  explicit Measurement(View<const double> filters)
      : count_(filters.rows),
        filters_(count_, filters.columns),
        pairs_(count_ * count_, filters.columns) {
    for (Index i = 0; i < count_; ++i) {
      filters_.row(i) = Eigen::RowVectorXd::Map(filters.row(i), filters.columns);
      if (i > 0) filters_.row(i).normalize();
    }
    for (Index i = 0; i < count_; ++i) {
      for (Index j = 0; j < count_; ++j) {
        pairs_.row(i * count_ + j) = filters_.row(i).cwiseProduct(filters_.row(j));
        if (i + j > 0 && i + j < count_) terms_.emplace_back(i, j);
      }
    }
  }

  [[nodiscard]] double level(const Patch& patch) const { return products(filters_, patch)(0, 0); }

  [[nodiscard]] VectorXd apply(const Patch& patch) const {
    const MatrixXd all = products(filters_, patch);
    VectorXd jet(terms_.size());
    for (Index t = 0; t < jet.size(); ++t) jet[t] = all(terms_[t].first, terms_[t].second);
    return jet;
  }

  [[nodiscard]] Patch transposed(const VectorXd& jet) const {
    MatrixXd all = MatrixXd::Zero(count_, count_);
    for (Index t = 0; t < jet.size(); ++t) all(terms_[t].first, terms_[t].second) = jet[t];
    return (filters_.transpose() * all * filters_).array();
  }

  // The matrix of jet -> apply(weights * transposed(jet)).
  [[nodiscard]] MatrixXd weighted_square(const Patch& weights) const {
    const MatrixXd all = products(pairs_, weights);
    MatrixXd square(terms_.size(), terms_.size());
    for (Index a = 0; a < square.rows(); ++a) {
      for (Index b = 0; b < square.cols(); ++b) {
        square(a, b) = all(terms_[a].first * count_ + terms_[b].first,
                           terms_[a].second * count_ + terms_[b].second);
      }
    }
    return square;
  }

 private:
  static MatrixXd products(const MatrixXd& rows, const Patch& patch) {
    return rows * patch.matrix() * rows.transpose();
  }

  Index count_;
  MatrixXd filters_;
  MatrixXd pairs_;
  std::vector<std::pair<Index, Index>> terms_;
};

// The longest step, up to 1, that keeps quantities positive when the fastest shrinks at this rate.
double safe_step(double shrinking) { return 0.95 / std::max(shrinking, 0.95); }

// Maximises t subject to apply(u) = t * direction and |u| <= 1. `upper` and `lower` are the
// multipliers of the two bounds. Every iterate is feasible, so the gap bounds the error in t.
Patch farthest_patch(const Measurement& measure, const VectorXd& direction,
                     const Execution& execution) {
  constexpr double kTolerance = 1e-5;
  constexpr int kMaxSteps = 200;
  const Patch start = measure.transposed(direction);
  Patch upper = start.max(0) + start.abs().mean();
  Patch lower = upper - start;
  Patch u = Patch::Zero(start.rows(), start.cols());
  double t = 0;
  double centring = 0.2;
  for (int step = 0; step < kMaxSteps; ++step) {
    checkpoint(execution);
    const double gap = ((1 - u) * upper + (1 + u) * lower).sum();
    if (gap <= kTolerance * t) break;
    const double barrier = centring * gap / static_cast<double>(2 * u.size());
    const Patch above = (1 - u).inverse();
    const Patch below = (1 + u).inverse();
    const Patch freedom = (upper * above + lower * below).inverse();
    const Patch push = freedom * (upper - lower - barrier * (above - below));

    const Eigen::LDLT<MatrixXd> system(measure.weighted_square(freedom));
    const VectorXd undo = system.solve(measure.apply(push));
    const VectorXd advance = system.solve(direction);
    const double dt = direction.dot(undo) / direction.dot(advance);
    const Patch du = push + freedom * measure.transposed(dt * advance - undo);
    const Patch d_upper = (barrier + upper * du) * above - upper;
    const Patch d_lower = (barrier - lower * du) * below - lower;

    const double primal = safe_step((du * above).max(-du * below).maxCoeff());
    const double dual = safe_step(-(d_upper / upper).min(d_lower / lower).minCoeff());
    u += primal * du;
    t += primal * dt;
    upper += dual * d_upper;
    lower += dual * d_lower;
    centring = std::min(primal, dual) > 0.5 ? 0.1 : 0.4;
  }
  return u / t;
}

}  // namespace

void minimise_range(View<const double> filters, Stack<float> patches, const Execution& execution) {
  require_metamer_problem(filters, patches);
  const Measurement measure(filters);
  const Index side = filters.columns;
  parallel_for(patches.planes, execution, [&](Index i, int) {
    auto stored = Eigen::ArrayXXf::Map(patches[i].data, side, side,
                                       Eigen::OuterStride<>(patches.first.stride));
    const double level = measure.level(stored.cast<double>());
    const VectorXd jet = measure.apply(stored.cast<double>());
    Patch simplest = Patch::Zero(side, side);
    if (jet.norm() > 0)
      simplest = jet.norm() * farthest_patch(measure, jet.normalized(), execution);
    stored = (simplest + (level - measure.level(simplest))).cast<float>();
  });
}

}  // namespace striate
