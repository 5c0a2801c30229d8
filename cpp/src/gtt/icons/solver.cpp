#include "gtt/icons/solver.hpp"

#include <algorithm>
#include <cmath>

#include "filters/jet/stream.hpp"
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

// For the norms that are not quadratic. The level goes in last, so that it costs no precision,
// along with whatever rounding took from the rest of the jet.
void iterate(const IconBasis& basis, Norm norm, std::span<const IconJet> jets, float* icons,
             IconScratch& scratch, const Execution& execution) {
  const Index pixels = basis.side * basis.side;
  std::array<IconJet, kMaxLanes> room;
  const std::span others = std::span(room).first(jets.size());
  if (norm == Norm::range) {
    least_range(basis, jets, icons, scratch.range, execution);
  } else {
    std::ranges::copy(jets, others.begin());
    for (IconJet& jet : others) jet[0] = 0;
    basis.combine(others, icons);
    least_variation(basis, icons, std::ssize(jets), scratch.variation, execution);
  }
  for (Index i = 0; i < std::ssize(jets); ++i) {
    std::ranges::transform(jets[i], basis.measure(icons + i * pixels), others[i].begin(),
                           std::minus<>());
  }
  float* missing = scratch.variation.reserve(std::ssize(jets) * pixels);
  basis.combine(others, missing);
  std::transform(missing, missing + std::ssize(jets) * pixels, icons, icons, std::plus<>());
}

}  // namespace

Index icon_side(double sigma) {
  require_within("sigma", sigma, 1, 32);
  return 2 * static_cast<Index>(std::ceil(4 * sigma)) + 1;
}

void for_icons(View<const float> jets, double sigma, Norm norm, float* room,
               const Execution& execution,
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
    const Stack<float> icons(
        room != nullptr ? room + first * square.size() : own.icons.reserve(group * square.size()),
        last - first, square);
    std::array<IconJet, kMaxLanes> wide;
    const std::span some = std::span(wide).first(last - first);
    for (Index i = first; i < last; ++i) {
      std::copy_n(jets.row(i), jets.columns, (some[i - first] = {}).begin());
    }
    if (iterative) {
      iterate(basis, norm, some, icons[0].data, own, execution);
    } else {
      basis.combine(some, icons[0].data);
    }
    for (Index i = first; i < last; ++i) use(i, icons[i - first]);
  });
}

void patch_icons(View<const float> jets, double sigma, Norm norm, Stack<float> out,
                 const Execution& execution) {
  const Index side = icon_side(sigma);
  require_planes(out, jets.rows, {side, side});
  require_finite_jets(jets);
  const bool packed = out.first.stride == side && out.stride == side * side;
  const auto write = [&](Index i, View<const float> icon) {
    for (Index y = 0; y < side && !packed; ++y) std::copy_n(icon.row(y), side, out[i].row(y));
  };
  for_icons(jets, sigma, norm, packed ? out.first.data : nullptr, execution, std::cref(write));
}

}  // namespace striate
