#include "target/membrane.hpp"

#include <algorithm>

namespace striate::target {
namespace {

Gap blend(const Gap& from, const Gap& to, float share) {
  Gap mixed;
  for (int i = 0; i < 4; ++i) mixed[i] = from[i] + share * (to[i] - from[i]);
  return mixed;
}

// Each pixel is the weighted mean of four. Three known ones make it certain.
Plane<Gap> halved(const Plane<Gap>& gaps) {
  const auto [rows, columns] = gaps.shape();
  Plane<Gap> coarse({(rows + 1) / 2, (columns + 1) / 2});
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x) {
      const Gap gap = gaps(y, x);
      const Gap value{gap[0], gap[1], gap[2], 1};
      for (int i = 0; i < 4; ++i) coarse(y / 2, x / 2)[i] += gap[kKnown] * value[i];
    }
  }
  for (Index i = 0; i < coarse.size(); ++i) {
    const float weight = coarse[i][kKnown];
    for (float& sum : coarse[i]) sum /= std::max(weight, 1e-30F);
    coarse[i][kKnown] = std::min(weight / 3, 1.0F);
  }
  return coarse;
}

}  // namespace

void stretch_membrane(Plane<Gap>& gaps) {
  if (gaps.size() == 1) return;
  Plane<Gap> coarse = halved(gaps);
  stretch_membrane(coarse);

  // A fine pixel lies a quarter of the way from its coarse pixel to the next.
  const auto next = [](Index i, Index count) {
    return std::clamp<Index>(i / 2 + (i % 2 == 0 ? -1 : 1), 0, count - 1);
  };
  const Shape half = coarse.shape();
  for (Index y = 0; y < gaps.shape().rows; ++y) {
    const Gap* own = &coarse(y / 2, 0);
    const Gap* other = &coarse(next(y, half.rows), 0);
    const auto column = [&](Index x) { return blend(own[x], other[x], 0.25F); };
    for (Index x = 0; x < gaps.shape().columns; ++x) {
      const Gap smooth = blend(column(x / 2), column(next(x, half.columns)), 0.25F);
      gaps(y, x) = blend(smooth, gaps(y, x), gaps(y, x)[kKnown]);
    }
  }
}

}  // namespace striate::target
