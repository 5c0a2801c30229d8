// Checks on what one stage hands to the next, since callers may edit it on the way.
#pragma once

#include <algorithm>
#include <functional>

#include "runtime/require.hpp"
#include "striate/rgff.hpp"

namespace striate::rgff {

inline void require_filters(std::span<const int> filters, Index limit) {
  const bool ascending =
      std::adjacent_find(filters.begin(), filters.end(), std::greater_equal()) == filters.end();
  require(ascending && (filters.empty() || (filters.front() >= 0 && filters.back() < limit)),
          "filters must be in ascending order, from 0 to ", limit - 1);
}

inline void require_even_bank(const LogGaborBank& bank) {
  require(bank.angles.empty() && bank.octaves_by_scale.empty() && bank.degrees_by_scale.empty() &&
              bank.sampling.stride == 1,
          "RGFF needs a bank with a number of orientations, one bandwidth for all scales, and no "
          "stride");
  require(bank.filters() <= kMaxBankFilters, "the bank has ", bank.filters(),
          " filters; RGFF takes at most ", kMaxBankFilters);
}

inline void require_activity(const Activity& activity) {
  validate(activity.bank);
  require(std::ssize(activity.filters) == activity.bank.filters(),
          "the activity must cover every filter of its bank");
}

inline void require_fixations(const Fixations& fixations) {
  const std::vector<Index>& starts = fixations.starts;
  require(
      starts.size() == fixations.filters.size() + 1 &&
          fixations.peak_counts.size() == fixations.filters.size() && starts.front() == 0 &&
          starts.back() == std::ssize(fixations.points) &&
          std::adjacent_find(starts.begin(), starts.end(), std::greater_equal()) == starts.end(),
      "each filter needs its own run of fixation points");
}

}  // namespace striate::rgff
