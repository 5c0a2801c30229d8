#include "rgff/kernels.hpp"

#include "runtime/lanes.hpp"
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

// Rows [top, top + kRows) of a product. Each step uses two vectors of `right` for all of them.
template <Index kRows>
void product_rows(View<const float> left, View<const float> right, View<float> out, Index top) {
  for (Index x = 0; x < out.columns; x += 2 * kLanes) {
    Floats sums[kRows][2];
    for (Index i = 0; i < kRows; ++i) sums[i][0] = sums[i][1] = Floats(0.F);
    for (Index k = 0; k < left.columns; ++k) {
      const Floats first = load(right.data + k * right.stride + x);
      const Floats second = load(right.data + k * right.stride + x + kLanes);
      STRIATE_UNROLL
      for (Index i = 0; i < kRows; ++i) {
        const Floats weight(left.data[(top + i) * left.stride + k]);
        sums[i][0] += weight * first;
        sums[i][1] += weight * second;
      }
    }
    STRIATE_UNROLL
    for (Index i = 0; i < 2 * kRows; ++i) {
      store(out.data + (top + i / 2) * out.stride + x + i % 2 * kLanes, sums[i / 2][i % 2]);
    }
  }
}

// The dot products of rows [top, top + kRows) of `left` with the rows of `right`, three at a time.
template <Index kRows>
void dot_rows(View<const float> left, View<const float> right, View<float> out, Index top) {
  for (Index first = 0; first < right.rows; first += 3) {
    const float* others[3];
    Floats sums[kRows][3];
    for (Index j = 0; j < 3; ++j) {
      others[j] = right.data + smaller(first + j, right.rows - 1) * right.stride;
      for (Index i = 0; i < kRows; ++i) sums[i][j] = Floats(0.F);
    }
    for (Index x = 0; x < left.columns; x += kLanes) {
      const Floats values[] = {load(others[0] + x), load(others[1] + x), load(others[2] + x)};
      STRIATE_UNROLL
      for (Index i = 0; i < kRows; ++i) {
        const Floats own = load_once(left.data + (top + i) * left.stride + x);
        for (Index j = 0; j < 3; ++j) sums[i][j] += own * values[j];
      }
    }
    STRIATE_UNROLL
    for (Index i = 0; i < 3 * kRows; ++i) {
      const Index column = smaller(first + i % 3, right.rows - 1);
      out.data[(top + i / 3) * out.stride + column] = lane_sum(sums[i / 3][i % 3]);
    }
  }
}

// Calls block(rows, top) over [0, count), with up to four rows as a compile-time constant.
template <class Block>
STRIATE_INLINE void for_row_blocks(Index count, const Block& block) {
  Index top = 0;
  for (; top + 4 <= count; top += 4) block(std::integral_constant<Index, 4>{}, top);
  if (count - top == 3) block(std::integral_constant<Index, 3>{}, top);
  if (count - top == 2) block(std::integral_constant<Index, 2>{}, top);
  if (count - top == 1) block(std::integral_constant<Index, 1>{}, top);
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
void Kernels<level>::product(View<const float> left, View<const float> right, View<float> out) {
  for_row_blocks(left.rows, [&](auto rows, Index top) {
    product_rows<decltype(rows)::value>(left, right, out, top);
  });
}

template <Simd level>
void Kernels<level>::row_products(View<const float> left, View<const float> right,
                                  View<float> out) {
  for_row_blocks(left.rows, [&](auto rows, Index top) {
    dot_rows<decltype(rows)::value>(left, right, out, top);
  });
}

template <Simd level>
void Kernels<level>::soft_maximum(View<float> values) {
  for_vectors(values.columns, [=](Index x, auto lanes) {
    const auto at = [=](Index row) { return values.data + row * values.stride + x; };
    Floats largest = load(at(0));
    for (Index k = 1; k < values.rows; ++k) largest = xsimd::max(largest, load(at(k)));
    Floats sum(0.F);
    for (Index k = 0; k < values.rows; ++k) {
      // No share falls to zero, so a column can always be divided by its sum.
      const Floats weight = decay(xsimd::min(largest - load(at(k)), Floats(20.F)));
      store_first(at(k), weight, lanes);
      sum += weight;
    }
    for (Index k = 0; k < values.rows; ++k) store_first(at(k), load(at(k)) / sum, lanes);
  });
}

template <Simd level>
void Kernels<level>::pool_squares(View<const float> columns, const CellSpan* cells,
                                  View<float> sums) {
  const auto power = [=](Index x) { return square(load(columns.data + x * columns.stride)); };
  for (Index cell = 0; cell < sums.rows; ++cell) {
    const CellSpan span = cells[cell];
    Floats sum = power(span.first) * -span.before - power(span.last) * span.after;
    for (Index x = span.first; x <= span.last; ++x) sum += power(x);
    store(sums.data + cell * sums.stride, sum);
  }
}

template <Simd level>
void Kernels<level>::deal_response(const float* even, float gain, const LayerRows& layers) {
  const LayerRows own = layers;
  for_vectors(own.presence.columns, [=](Index x, auto lanes) {
    const auto claim = [=](Index k) {
      return load_first(own.presence.data + k * own.presence.stride + x, lanes) * own.weights[k];
    };
    Floats claims(1e-30F);
    for (Index k = 0; k < own.presence.rows; ++k) claims += claim(k);
    const Floats response = load(even + x) * gain;
    const Floats inverse = Floats(1.F) / claims;
    for (Index k = 0; k < own.presence.rows; ++k) {
      float* sum = own.patterns.data + k * own.patterns.stride + x;
      store_first(sum, load_first(sum, lanes) + claim(k) * inverse * response, lanes);
    }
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
