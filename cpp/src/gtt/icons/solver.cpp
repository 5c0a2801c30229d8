#include "gtt/icons/solver.hpp"

#include <algorithm>
#include <cmath>

#include "filters/jet/stream.hpp"
#include "gtt/icons/least_range.hpp"
#include "gtt/icons/least_variation.hpp"
#include "runtime/overlap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

int order_of(Index terms) {
  int order = 0;
  while (order < kMaxJetOrder && jet_terms(order) < terms) ++order;
  require(jet_terms(order) == terms, "jets must have 1, 3, 6, 10 or 15 terms, not ", terms);
  return order;
}

IconJet widened(View<const float> jets, Index row) {
  IconJet jet{};
  std::copy_n(jets.row(row), jets.columns, jet.begin());
  return jet;
}

// Fills `icons`, which are contiguous and start as zeros, for the jets from row `first` on.
void solve_icons(const IconBasis& basis, Norm norm, View<const float> jets, Index first,
                 Stack<float> icons, const Execution& execution) {
  const bool iterative = basis.order > 0 && (norm == Norm::range || norm == Norm::total_variation);
  List<IconJet> wanted(icons.planes);
  for (Index i = 0; i < icons.planes; ++i) {
    wanted[i] = widened(jets, first + i);
    if (iterative) wanted[i][0] = 0;  // The level goes in last, so that it costs no precision.
    if (!iterative || norm != Norm::range) basis.add_icon(wanted[i], icons[i].data);
  }
  if (!iterative) return;
  if (norm == Norm::total_variation) least_variation(basis, icons[0].data, icons.planes, execution);
  for (Index i = 0; norm == Norm::range && i < icons.planes; i += range_lanes()) {
    const auto some = std::span(wanted).subspan(i, std::min(range_lanes(), icons.planes - i));
    least_range(basis, some, icons[i].data, execution);
  }
  // Add the level, and whatever rounding took from the rest of the jet.
  for (Index i = 0; i < icons.planes; ++i) {
    IconJet lacking = widened(jets, first + i);
    std::ranges::transform(lacking, basis.measure(icons[i].data), lacking.begin(), std::minus<>());
    basis.add_icon(lacking, icons[i].data);
  }
}

}  // namespace

Index icon_side(double sigma) {
  require_within("sigma", sigma, 1, 32);
  return 2 * static_cast<Index>(std::ceil(4 * sigma)) + 1;
}

void for_icons(View<const float> jets, double sigma, Norm norm, const Execution& execution,
               const std::function<void(Index, View<const float>)>& use) {
  const IconBasis basis(sigma, order_of(jets.columns), norm != Norm::variance);
  const Shape square{basis.side, basis.side};
  for_runs(jets.rows, simd_lanes(), execution, [&](Index first, Index last, int) {
    List<float> memory((last - first) * square.size());
    const Stack<float> icons(memory.data(), last - first, square);
    solve_icons(basis, norm, jets, first, icons, execution);
    for (Index i = first; i < last; ++i) use(i, icons[i - first]);
  });
}

void patch_icons(View<const float> jets, double sigma, Norm norm, Stack<float> out,
                 const Execution& execution) {
  require_apart(jets, out);
  const Index side = icon_side(sigma);
  require_planes(out, jets.rows, {side, side});
  require_finite_jets(jets);
  for_icons(jets, sigma, norm, execution, [&](Index i, View<const float> icon) {
    for (Index y = 0; y < side; ++y) std::copy_n(icon.row(y), side, out[i].row(y));
  });
}

}  // namespace striate
