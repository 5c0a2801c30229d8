// The linear maps between an icon and its jet.
#pragma once

#include <array>
#include <vector>

#include "striate/jet.hpp"

namespace striate {

inline constexpr int kIconFilters = kMaxJetOrder + 1;
inline constexpr int kIconTerms = jet_terms(kMaxJetOrder);

using IconJet = std::array<double, kIconTerms>;

struct IconBasis {
  // For the least variance, or with `smoothest` the least roughness.
  IconBasis(double sigma, int highest_order, bool smoothest);

  // The weights that `jet` gives to a line of `side` pixels, at its centre. Those of order 0 sum to
  // 1, and the others to 0.
  [[nodiscard]] const double* filter(int derivative) const { return &filters[derivative * side]; }
  [[nodiscard]] IconJet measure(const float* icon) const;
  // Adds the icon of least variance or roughness that has this jet.
  void add_icon(const IconJet& jet, float* icon) const;

  int order;
  Index side;
  std::vector<double> filters;
  // For each derivative, the icon that has it at 1 and the rest of the jet at 0.
  std::vector<float> units;
};

}  // namespace striate
