// The linear maps between an icon and its jet.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/scratch.hpp"
#include "striate/jet.hpp"

namespace striate {

inline constexpr int kIconFilters = kMaxJetOrder + 1;
inline constexpr int kIconTerms = jet_terms(kMaxJetOrder);

using IconJet = std::array<double, kIconTerms>;

// The weights that `jet` gives to a line of `side` pixels, at its centre, in a row for each of
// kIconFilters derivatives. The first sums to 1 and the others to 0; those past `order` are zeros.
std::vector<double> centre_filters(double sigma, int order, Index side);

struct IconBasis {
  // The least variance, or with `smoothest` the least roughness. Does nothing if already so.
  void design(double scale, int highest, bool smoothest);

  [[nodiscard]] const double* filter(int derivative) const { return &filters[derivative * side]; }
  [[nodiscard]] IconJet measure(const float* icon) const;
  // The contiguous icons that have these jets.
  void combine(std::span<const IconJet> jets, float* icons) const;

  double sigma = 0;
  int order = 0;
  bool smooth = false;
  Index side = 0;
  std::vector<double> filters;  // centre_filters
  // For each derivative, the icon that has it at 1 and the rest of the jet at 0, after a row of
  // zeros.
  Buffer<float> units;
  Index unit_stride = 0;
};

}  // namespace striate
