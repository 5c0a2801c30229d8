// Two parts are one source unless the power thins out between them. Their tie is how much they
// overlap, beside what two parts of their size would by chance, times the density on their seam
// over that in the denser one's core. Along a curve or within a texture, both factors are near 1.
#include "rgff/sources.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "image/row_kernels.hpp"
#include "rgff/lattice.hpp"
#include "striate/patterns.hpp"

namespace striate::rgff {
namespace {

constexpr double kSpreadDegrees = 18;
constexpr float kLeastShare = 0.025F;  // of the power, for a source of its own
// The log of the weakest tie within one source. Two halves of a whole overlap less than smaller
// neighbours do, so the last two groups are joined by a weaker one.
constexpr float kLeastTie = -0.9F;
constexpr float kLeastLastTie = -1.15F;

Matrix spread_signatures(const Matrix& signatures, const LogGaborBank& bank) {
  const int turns = bank.orientations;
  Matrix kernel(bank.filters(), bank.filters());
  for (int f = 0; f < bank.filters(); ++f) {
    for (int turn = 0; turn < turns; ++turn) {
      const double sigmas = std::remainder((f - turn) * 180.0 / turns, 180) / kSpreadDegrees;
      kernel[f][f / turns * turns + turn] = static_cast<float>(std::exp(-sigmas * sigmas / 2));
    }
  }
  normalise_columns(kernel);
  return product(signatures, kernel);
}

}  // namespace

Matrix spectral_clumps(std::span<const float> powers, const LogGaborBank& bank, float depth) {
  // Filters are added from the strongest down. One that touches two hills is the pass between them.
  const Lattice lattice(bank);
  List<int> order(powers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int f) { return std::pair(-powers[f], f); });
  List<int> summits(powers.size(), -1);
  const float least_summit = 0.01F * powers[order[0]];
  for (const int filter : order) {
    summits[filter] = filter;
    for (const int other : order) {
      if (other == filter) break;
      if (!lattice.adjacent(filter, other)) continue;
      int lower = summits[filter];
      int higher = summits[other];
      if (powers[lower] > powers[higher]) std::swap(lower, higher);
      const bool deep = powers[filter] < depth * powers[lower] && powers[lower] > least_summit;
      if (!deep) std::ranges::replace(summits, lower, higher);
    }
  }
  Matrix clumps(0, bank.filters());
  for (int summit = 0; summit < bank.filters(); ++summit) {
    if (summits[summit] != summit) continue;
    clumps.resize(clumps.rows() + 1);
    std::ranges::transform(summits, clumps[clumps.rows() - 1].begin(),
                           [&](int own) { return own == summit ? 1.F : 0.F; });
  }
  return clumps;
}

Seams measure_seams(const Matrix& signatures, const Matrix& strengths, const LogGaborBank& bank) {
  const Matrix spread = spread_signatures(signatures, bank);
  Matrix inverse = product(transposed(spread), strengths);
  Matrix logs = inverse;
  for (Index f = 0; f < inverse.rows(); ++f) {
    dispatch<RowKernels>([&](auto k) { k.logarithm(logs[f].data(), 1e-9F, logs.columns()); });
    for (float& density : inverse[f]) density = 1 / (density + 1e-9F);
    multiply(logs[f], inverse[f]);
  }
  const Index parts = signatures.rows();
  Seams seams{Matrix(parts, parts), Matrix(parts, parts)};
  for (Index a = 0; a < parts; ++a) {
    Matrix pairs = spread;
    pairs.resize(a + 1);
    for (Index b = 0; b <= a; ++b) multiply(pairs[b], spread[a]);
    const auto sum_into = [&](Matrix& sums, const Matrix& weights) {
      Matrix by_place = product(pairs, weights);
      for (Index b = 0; b <= a; ++b) {
        multiply(by_place[b], strengths[a]);
        sums[a][b] = sums[b][a] = dot(by_place[b], strengths[b]);
      }
    };
    sum_into(seams.overlap, inverse);
    sum_into(seams.height, logs);
  }
  return seams;
}

Matrix group_parts(const Seams& seams, std::span<const float> powers, std::optional<int> count) {
  Matrix groups(std::ssize(powers), std::ssize(powers));
  for (Index k = 0; k < groups.rows(); ++k) groups[k][k] = 1;
  const float least_power = kLeastShare * total(powers);
  while (groups.rows() > count.value_or(1)) {
    const Matrix overlap = row_products(product(groups, seams.overlap), groups);
    const Matrix height = row_products(product(groups, seams.height), groups);
    const auto level = [&](Index a, Index b) { return height[a][b] / (overlap[a][b] + 1e-30F); };
    List<float> sizes;
    std::vector<bool> faint;
    for (Index k = 0; k < groups.rows(); ++k) {
      sizes.push_back(total(overlap[k]) + 1e-12F);
      faint.push_back(dot(groups[k], powers) < least_power);
    }
    const float whole = total(sizes);

    struct Tie {
      float log = -std::numeric_limits<float>::infinity();
      Index first = 0;
      Index second = 0;
    };
    Tie closest;
    Tie closest_faint;
    for (Index a = 0; a < groups.rows(); ++a) {
      for (Index b = a + 1; b < groups.rows(); ++b) {
        const float valley = std::max(level(a, a), level(b, b)) - level(a, b);
        const float log = std::log(overlap[a][b] / sizes[a] * whole / sizes[b] + 1e-30F) - valley;
        if (log > closest.log) closest = {log, a, b};
        if ((faint[a] || faint[b]) && log > closest_faint.log) closest_faint = {log, a, b};
      }
    }
    if (closest.log < (groups.rows() == 2 ? kLeastLastTie : kLeastTie)) {
      if (closest_faint.second > 0) {
        closest = closest_faint;
      } else if (!count && groups.rows() <= kMaxChosenPatterns) {
        break;
      }
    }
    groups.merge_rows(closest.first, closest.second);
  }
  return groups;
}

}  // namespace striate::rgff
