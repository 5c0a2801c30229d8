#include "target/membrane.hpp"

#include <algorithm>

namespace striate::target {

void stretch_membrane(Grid<float>& values, const Grid<float>& weights) {
  const auto [rows, columns] = values.shape();
  if (values.size() == 1) {
    if (weights[0] == 0) values[0] = 0;
    return;
  }
  const Shape half{(rows + 1) / 2, (columns + 1) / 2};
  Grid<float> coarse(half);
  Grid<float> trust(half);
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x) {
      coarse(y / 2, x / 2) += weights(y, x) * values(y, x);
      trust(y / 2, x / 2) += weights(y, x);
    }
  }
  for (Index i = 0; i < coarse.size(); ++i) {
    if (trust[i] > 0) coarse[i] /= trust[i];
    trust[i] = std::min(trust[i] / 3, 1.0F);
  }
  stretch_membrane(coarse, trust);

  // A fine pixel lies a quarter of the way from its coarse pixel to the next.
  const auto next = [](Index i, Index count) {
    return std::clamp<Index>(i / 2 + (i % 2 == 0 ? -1 : 1), 0, count - 1);
  };
  for (Index y = 0; y < rows; ++y) {
    const float* own = &coarse(y / 2, 0);
    const float* other = &coarse(next(y, half.rows), 0);
    const auto column = [&](Index x) { return 0.75F * own[x] + 0.25F * other[x]; };
    for (Index x = 0; x < columns; ++x) {
      const float smooth = 0.75F * column(x / 2) + 0.25F * column(next(x, half.columns));
      values(y, x) = smooth + weights(y, x) * (values(y, x) - smooth);
    }
  }
}

}  // namespace striate::target
