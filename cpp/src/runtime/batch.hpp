// The one loop over a batch of images or profiles.
#pragma once

#include "runtime/parallel.hpp"
#include "runtime/require.hpp"

namespace striate {

// Calls work(i) for each of `count` items of `pixels` pixels, and says which one a refusal is
// about. Workers take whole items where those are many and small; otherwise they share the work on
// each, which keeps one item's scratch memory.
template <class Work>
void for_batch(const char* item, Index count, Index pixels, const Execution& execution,
               const Work& work) {
  const auto run = [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) {
      try {
        work(i);
      } catch (const std::invalid_argument& error) {
        if (count == 1) throw;
        refuse(error.what(), " (", item, " ", i, " of the batch)");
      }
    }
  };
  if (count < 4 * worker_count(execution) || pixels > Index{1} << 20) return run(0, count, 0);
  for_runs(count, ceil_div(Index{1} << 13, std::max<Index>(pixels, 1)), execution, run);
}

}  // namespace striate
