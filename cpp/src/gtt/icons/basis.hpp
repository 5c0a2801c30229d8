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
  // The least variance, or with `smoothest` the least roughness. Does nothing if already so.
  void design(double scale, int highest, bool smoothest);

  [[nodiscard]] const double* filter(int derivative) const { return &filters[derivative * side]; }
  [[nodiscard]] IconJet measure(const float* icon) const;
  // The icon of level 0 that has this jet's derivatives.
  void combine(const IconJet& jet, float* icon) const;

  double sigma = 0;
  int order = 0;
  bool smooth = false;
  Index side = 0;
  // The weights that `jet` gives to an icon's rows or columns, at its centre. The first row sums
  // to 1 and the others to 0.
  std::vector<double> filters;
  // For each derivative, the icon that has it at 1 and the rest of the jet at 0.
  std::vector<float> units;
};

}  // namespace striate
