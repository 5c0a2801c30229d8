// The loop over a batch of images that every whole-bank function shares.
#pragma once

#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"
#include "runtime/require.hpp"
#include "striate/spectrum.hpp"

namespace striate {

// Calls use(index, spectrum) for each image. Workers take whole images where those are many and
// small; otherwise they share the work on each.
template <class Use>
void for_spectra(const BankPlan& plan, std::span<const Image> images, const Execution& execution,
                 const Use& use) {
  const Index count = std::ssize(images);
  const auto run = [&](Index index, int) {
    const Lease<Spectrum> spectrum;
    try {
      spectrum->analyse(plan, images[index], execution);
    } catch (const std::invalid_argument& error) {
      if (count == 1) throw;
      refuse(error.what(), " (image ", index, " of the batch)");
    }
    use(index, *spectrum);
  };
  if (count >= 4 * worker_count(execution) && plan.shape().size() <= Index{1} << 20) {
    return parallel_for(count, execution, run);
  }
  for (Index index = 0; index < count; ++index) run(index, 0);
}

}  // namespace striate
