#include "gtt/icons/solver.hpp"

#include <algorithm>
#include <cmath>

#include "gtt/icons/least_range.hpp"
#include "gtt/icons/least_variation.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {
namespace {

struct IconScratch {
  Buffer<float> icons;
  Buffer<float> variation;
  Buffer<double> range;
};

struct IconWorkspace {
  IconBasis basis;
  std::vector<IconScratch> scratch;
};

int order_of(Index terms) {
  int order = 0;
  while (order < kMaxJetOrder && jet_terms(order) < terms) ++order;
  require(jet_terms(order) == terms, "jets must have 1, 3, 6, 10 or 15 terms, not ", terms);
  return order;
}

// Takes back what a solver's rounding did to the jet, and sets the level to 0.
void correct(const IconBasis& basis, const IconJet& wanted, float* icon, float* spare) {
  IconJet missing = basis.measure(icon);
  const auto level = static_cast<float>(missing[0]);
  std::ranges::transform(wanted, missing, missing.begin(), std::minus<>());
  basis.combine(missing, spare);
  for (Index i = 0; i < basis.side * basis.side; ++i) icon[i] += spare[i] - level;
}

}  // namespace

Index icon_side(double sigma) {
  require_within("sigma", sigma, 1, 32);
  return 2 * static_cast<Index>(std::ceil(4 * sigma)) + 1;
}

void for_icons(View<const float> jets, double sigma, Norm norm, const Execution& execution,
               const std::function<void(Index, View<const float>)>& use) {
  const Lease<IconWorkspace> workspace;
  const IconBasis& basis = workspace->basis;
  workspace->basis.design(sigma, order_of(jets.columns), norm != Norm::variance);
  auto& scratch = workspace->scratch;
  scratch.resize(std::max<std::size_t>(scratch.size(), worker_count(execution)));
  const Shape square{basis.side, basis.side};
  const bool iterative = basis.order > 0 && (norm == Norm::range || norm == Norm::total_variation);
  const Index group = norm == Norm::range ? range_lanes() : simd_lanes();

  for_runs(jets.rows, group, execution, [&](Index first, Index last, int worker) {
    IconScratch& own = scratch[worker];
    const Stack<float> icons(own.icons.reserve((group + 1) * square.size()), group + 1, square);
    std::array<IconJet, kMaxLanes> room;
    const std::span some = std::span(room).first(last - first);
    for (Index i = first; i < last; ++i) {
      std::copy_n(jets.row(i), jets.columns, (some[i - first] = {}).begin());
    }
    if (iterative && norm == Norm::range) {
      least_range(basis, some, icons[0].data, own.range, execution);
    } else {
      for (Index i = 0; i < last - first; ++i) basis.combine(some[i], icons[i].data);
      if (iterative) least_variation(basis, icons[0].data, last - first, own.variation, execution);
    }
    for (Index i = 0; i < last - first; ++i) {
      if (iterative) correct(basis, some[i], icons[i].data, icons[group].data);
      use(first + i, icons[i]);
    }
  });
}

void patch_icons(View<const float> jets, double sigma, Norm norm, Stack<float> out,
                 const Execution& execution) {
  const Index side = icon_side(sigma);
  require_planes(out, jets.rows, {side, side});
  for (Index i = 0; i < jets.rows; ++i) {
    const auto finite = [](float term) { return std::isfinite(term); };
    require(std::all_of(jets.row(i), jets.row(i) + jets.columns, finite), "jet ", i,
            " has non-finite values");
  }
  const auto write = [&](Index i, View<const float> icon) {
    for (Index y = 0; y < side; ++y) {
      std::transform(icon.row(y), icon.row(y) + side, out[i].row(y),
                     [level = jets(i, 0)](float value) { return value + level; });
    }
  };
  for_icons(jets, sigma, norm, execution, std::cref(write));
}

}  // namespace striate
