#include "modes/shares.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/scratch.hpp"

namespace striate {

void limit_shares(std::span<const double> log_weights, double limit, std::span<double> shares) {
  List<double> rising(log_weights.begin(), log_weights.end());
  std::erase_if(rising, [](double value) { return std::isinf(value); });
  std::ranges::sort(rising);
  const auto count = std::ssize(rising);
  limit = std::max(limit, 1 / static_cast<double>(count));

  // Try ever more of the lightest pieces as those under the limit, while the heaviest of them is.
  // Their total is kept relative to that one, since the weights span too much for a double.
  double log_unit = rising[0] - std::log(limit);  // log λ
  double total = 1;
  for (Index i = 0; i < count; ++i) {
    if (i > 0) total = 1 + total * std::exp(rising[i - 1] - rising[i]);
    const double left = 1 - limit * static_cast<double>(count - 1 - i);
    if (left > limit * total) break;
    if (left > 0) log_unit = rising[i] + std::log(total / left);
  }
  std::ranges::transform(log_weights, shares.begin(),
                         [&](double value) { return std::min(limit, std::exp(value - log_unit)); });
}

}  // namespace striate
