#include "gtt/icons/least_range.hpp"
#include "runtime/simd.hpp"

namespace striate {
namespace {

constexpr Index kWidth = Doubles::size;
constexpr int kPairs = RangeState::kPairs;
constexpr Index kWeights = kIconFilters + kPairs;
constexpr double kTolerance = 1e-5;

enum Quantity : std::uint8_t { kPatch, kUpper, kLower, kAbove, kBelow, kFreedom, kMove };

// How often each term of the jet is differentiated in x, and in y.
constexpr int kInX[kIconTerms] = {0, 1, 0, 2, 1, 0, 3, 2, 1, 0, 4, 3, 2, 1, 0};
constexpr int kInY[kIconTerms] = {0, 0, 1, 0, 1, 2, 0, 1, 2, 3, 0, 1, 2, 3, 4};

constexpr int pair_of(int i, int j) { return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j; }

STRIATE_INLINE Doubles get(const double* from) { return Doubles::load_unaligned(from); }

// Term 0, the level, is free, and so takes no part.
struct Terms {
  Terms() {
    for (Doubles& value : values) value = Doubles(0.0);
  }
  Doubles& operator[](int term) { return values[term]; }
  const Doubles& operator[](int term) const { return values[term]; }
  Doubles values[kIconTerms];
};

class RangeProblem {
 public:
  explicit RangeProblem(const RangeState& state)
      : state_(state),
        terms_((state.order + 1) * (state.order + 2) / 2),
        plane_(state.side * state.side * kWidth) {
    for (int term = 1; term < terms_; ++term)
      direction_[term] = get(state.direction + term * kWidth);
  }

  void start() const {
    Doubles mean(0.0);
    for_pixels(direction_, [&](Index, Doubles value) { mean += xsimd::abs(value); });
    mean /= static_cast<double>(state_.side * state_.side);
    Doubles gap(0.0);
    for_pixels(direction_, [&](Index i, Doubles value) {
      const Doubles upper = xsimd::max(value, Doubles(0.0)) + mean;
      put(kPatch, i, Doubles(0.0));
      put(kUpper, i, upper);
      put(kLower, i, upper - value);
      gap += upper + upper - value;
    });
    gap.store_unaligned(state_.gap);
    Doubles(0.0).store_unaligned(state_.reach);
    Doubles(0.2).store_unaligned(state_.centring);
  }

  [[nodiscard]] bool step() const {
    const auto open = get(state_.gap) > get(state_.reach) * kTolerance;
    if (!xsimd::any(open)) return false;
    const Doubles barrier =
        get(state_.centring) * get(state_.gap) / static_cast<double>(2 * state_.side * state_.side);

    Terms system[kIconTerms];
    Terms undo;
    Terms advance = direction_;
    linearise(barrier, system, undo);
    factorise(system);
    solve(system, undo);
    solve(system, advance);
    const Doubles farther = along(undo) / along(advance);
    for (int term = 1; term < terms_; ++term) advance[term] = farther * advance[term] - undo[term];

    Doubles shrinking[2];
    plan_move(barrier, advance, shrinking);
    // The longest steps, up to 1, that keep the bounds and their multipliers positive.
    const auto safe = [&](Doubles rate) {
      return xsimd::select(open, Doubles(0.95) / xsimd::max(rate, Doubles(0.95)), Doubles(0.0));
    };
    const Doubles primal = safe(shrinking[0]);
    const Doubles dual = safe(shrinking[1]);
    move(primal, dual).store_unaligned(state_.gap);
    (get(state_.reach) + primal * farther).store_unaligned(state_.reach);
    xsimd::select(xsimd::min(primal, dual) > Doubles(0.5), Doubles(0.1), Doubles(0.4))
        .store_unaligned(state_.centring);
    return true;
  }

 private:
  [[nodiscard]] STRIATE_INLINE Doubles at(Quantity plane, Index i) const {
    return get(state_.planes + plane * plane_ + i);
  }
  STRIATE_INLINE void put(Quantity plane, Index i, Doubles value) const {
    value.store_unaligned(state_.planes + plane * plane_ + i);
  }

  [[nodiscard]] Doubles along(const Terms& jet) const {
    Doubles sum(0.0);
    for (int term = 1; term < terms_; ++term) sum += jet[term] * direction_[term];
    return sum;
  }

  // Calls use(place, value) for each pixel of the sum of the filters, times `amounts`.
  template <class Use>
  STRIATE_INLINE void for_pixels(const Terms& amounts, const Use& use) const {
    for (Index y = 0, i = 0; y < state_.side; ++y) {
      Doubles row[kIconFilters];
      for (Doubles& sum : row) sum = Doubles(0.0);
      STRIATE_UNROLL
      for (int term = 1; term < kIconTerms; ++term) {
        row[kInX[term]] += amounts[term] * state_.filters[y * kWeights + kInY[term]];
      }
      for (Index x = 0; x < state_.side; ++x, i += kWidth) {
        Doubles value(0.0);
        STRIATE_UNROLL
        for (int n = 0; n < kIconFilters; ++n) value += row[n] * state_.filters[x * kWeights + n];
        use(i, value);
      }
    }
  }

  // Each pixel's freedom to move and the push on it; the jet of the pushes; and the lower triangle
  // of the filters' products, weighted by the freedoms. Both are separable.
  void linearise(Doubles barrier, Terms* system, Terms& pushed) const {
    const RangeProblem own = *this;  // a copy stays in registers
    for (Index y = 0, i = 0; y < own.state_.side; ++y) {
      Doubles sums[kWeights];
      for (Doubles& sum : sums) sum = Doubles(0.0);
      for (Index x = 0; x < own.state_.side; ++x, i += kWidth) {
        const Doubles room_above = 1.0 - own.at(kPatch, i);
        const Doubles room_below = 1.0 + own.at(kPatch, i);
        const Doubles both = 1.0 / (room_above * room_below);
        const Doubles above = room_below * both;
        const Doubles below = room_above * both;
        const Doubles upper = own.at(kUpper, i);
        const Doubles lower = own.at(kLower, i);
        const Doubles freedom = 1.0 / (upper * above + lower * below);
        const Doubles push = freedom * (upper - lower - barrier * (above - below));
        own.put(kAbove, i, above);
        own.put(kBelow, i, below);
        own.put(kFreedom, i, freedom);
        own.put(kMove, i, push);
        STRIATE_UNROLL
        for (int k = 0; k < kWeights; ++k) {
          sums[k] += (k < kIconFilters ? push : freedom) * own.state_.filters[x * kWeights + k];
        }
      }
      const double* down = own.state_.filters + y * kWeights;
      STRIATE_UNROLL
      for (int a = 1; a < kIconTerms; ++a) {
        pushed[a] += sums[kInX[a]] * down[kInY[a]];
        STRIATE_UNROLL
        for (int b = 1; b <= a; ++b) {
          system[a][b] += sums[kIconFilters + pair_of(kInX[a], kInX[b])] *
                          down[kIconFilters + pair_of(kInY[a], kInY[b])];
        }
      }
    }
  }

  // Cholesky's factor in place, with its diagonal inverted. A pivot that rounding has eaten drops
  // its equation from this step.
  void factorise(Terms* system) const {
    for (int a = 1; a < terms_; ++a) {
      for (int b = 1; b <= a; ++b) {
        Doubles rest = system[a][b];
        for (int k = 1; k < b; ++k) rest -= system[a][k] * system[b][k];
        system[a][b] = b < a ? rest * system[b][b]
                             : xsimd::select(rest > system[a][a] * 1e-15, 1.0 / xsimd::sqrt(rest),
                                             Doubles(0.0));
      }
    }
  }

  void solve(const Terms* factor, Terms& jet) const {
    for (int a = 1; a < terms_; ++a) {
      for (int b = 1; b < a; ++b) jet[a] -= factor[a][b] * jet[b];
      jet[a] *= factor[a][a];
    }
    for (int a = terms_ - 1; a > 0; --a) {
      for (int b = a + 1; b < terms_; ++b) jet[a] -= factor[b][a] * jet[b];
      jet[a] *= factor[a][a];
    }
    for (int a = terms_; a < kIconTerms; ++a) jet[a] = Doubles(0.0);
  }

  // Leaves the moves of u and of the multipliers in kMove, kAbove and kBelow, and finds the fastest
  // rates at which the bounds' room, and the multipliers, shrink.
  void plan_move(Doubles barrier, const Terms& amounts, Doubles (&shrinking)[2]) const {
    const RangeProblem own = *this;
    Doubles primal(0.0);
    Doubles dual(0.0);
    own.for_pixels(amounts, [&](Index i, Doubles pull) {
      const Doubles change = own.at(kMove, i) + own.at(kFreedom, i) * pull;
      const Doubles above = own.at(kAbove, i);
      const Doubles below = own.at(kBelow, i);
      const Doubles upper = own.at(kUpper, i);
      const Doubles lower = own.at(kLower, i);
      const Doubles upper_change = (barrier + upper * change) * above - upper;
      const Doubles lower_change = (barrier - lower * change) * below - lower;
      primal = xsimd::max(primal, xsimd::max(change * above, -change * below));
      dual = xsimd::max(dual,
                        -xsimd::min(upper_change * lower, lower_change * upper) / (upper * lower));
      own.put(kMove, i, change);
      own.put(kAbove, i, upper_change);
      own.put(kBelow, i, lower_change);
    });
    shrinking[0] = primal;
    shrinking[1] = dual;
  }

  // Returns the new gap.
  [[nodiscard]] Doubles move(Doubles primal, Doubles dual) const {
    const RangeProblem own = *this;
    Doubles gap(0.0);
    for (Index i = 0; i < own.plane_; i += kWidth) {
      const Doubles u = own.at(kPatch, i) + primal * own.at(kMove, i);
      const Doubles upper = own.at(kUpper, i) + dual * own.at(kAbove, i);
      const Doubles lower = own.at(kLower, i) + dual * own.at(kBelow, i);
      own.put(kPatch, i, u);
      own.put(kUpper, i, upper);
      own.put(kLower, i, lower);
      gap += (1.0 - u) * upper + (1.0 + u) * lower;
    }
    return gap;
  }

  RangeState state_;
  int terms_;
  Index plane_;
  Terms direction_;
};

}  // namespace

template <Simd level>
void RangeKernels<level>::start(const RangeState& state) {
  RangeProblem(state).start();
}

template <Simd level>
bool RangeKernels<level>::step(const RangeState& state) {
  return RangeProblem(state).step();
}

template struct RangeKernels<kLevel>;

}  // namespace striate
