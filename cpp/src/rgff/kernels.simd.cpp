#include "rgff/kernels.hpp"

#include "runtime/quick_math.hpp"

namespace striate::rgff {
namespace {

STRIATE_INLINE Floats difference(FeaturePair pair, Index i, Index lanes) {
  const Floats gap =
      xsimd::abs(load_first(pair.first + i, lanes) - load_first(pair.second + i, lanes));
  return pair.phase ? xsimd::min(gap, xsimd::abs(Floats(kPi) - gap)) : gap;
}

// In doubles, whose range suits any allowed exponent.
double sum_of_powers(Floats values, double exponent) {
  float narrow[kLanes];
  double wide[kLanes];
  store(narrow, values);
  for (Index lane = 0; lane < kLanes; ++lane) wide[lane] = narrow[lane];
  for (Index lane = 0; lane < kLanes; lane += Doubles::size) {
    const Doubles base = xsimd::max(Doubles::load_unaligned(wide + lane), Doubles(1e-300));
    xsimd::exp(xsimd::log(base) * exponent).store_unaligned(wide + lane);
  }
  double sum = 0;
  for (Index lane = 0; lane < kLanes; ++lane) sum += narrow[lane] > 0 ? wide[lane] : 0;
  return sum;
}

}  // namespace

template <Simd level>
RowSummary Kernels<level>::copy(const float* from, Index count, float* to) {
  Floats largest(0.F);
  Floats squares(0.F);
  for_vectors(count, [&](Index i, auto lanes) {
    const Floats value = load_first(from + i, lanes);
    store_first(to + i, value, lanes);
    largest = xsimd::max(largest, value);
    squares += value * value;
  });
  return {lane_max(largest), lane_sum(squares)};
}

template <Simd level>
void Kernels<level>::add(const float* from, Index count, float* to) {
  for (Index i = 0; i < count; ++i) to[i] += from[i];
}

template <Simd level>
void Kernels<level>::share(const float* values, const float* totals, float offset, Index count,
                           float* to) {
  for_vectors(count, [=](Index i, auto lanes) {
    const Floats total = xsimd::max(load_first(totals + i, lanes) + offset, Floats(1e-30F));
    store_first(to + i, load_first(values + i, lanes) / total, lanes);
  });
}

template <Simd level>
void Kernels<level>::arctangent(float* values, Index count) {
  for_vectors(count, [=](Index i, auto lanes) {
    store_first(values + i, xsimd::atan(load_first(values + i, lanes)), lanes);
  });
}

template <Simd level>
float Kernels<level>::largest_difference(FeaturePair pair, Index count) {
  Floats largest(0.F);
  for_vectors(count, [&](Index i, auto lanes) {
    largest = xsimd::max(largest, difference(pair, i, lanes));
  });
  return lane_max(largest);
}

template <Simd level>
double Kernels<level>::pool(const FeaturePair* pairs, int pair_count, Index count,
                            double exponent) {
  constexpr Index kRun = 1024;  // float32 sums stay short
  double total = 0;
  for (Index first = 0; first < count; first += kRun) {
    Floats sum(0.F);
    for_vectors(count - first < kRun ? count - first : kRun, [&](Index i, auto lanes) {
      Floats distance(0.F);
      for (int k = 0; k < pair_count; ++k) {
        distance += difference(pairs[k], first + i, lanes) * pairs[k].weight;
      }
      if (exponent == 2) {
        sum += distance * distance;
      } else if (exponent == 3) {
        sum += distance * distance * distance;
      } else {
        total += sum_of_powers(distance, exponent);
      }
    });
    total += lane_sum(sum);
  }
  return total;
}

template struct Kernels<kLevel>;

}  // namespace striate::rgff
