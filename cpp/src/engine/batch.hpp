// The spectrum of each image of a batch.
#pragma once

#include "runtime/batch.hpp"
#include "runtime/scratch.hpp"
#include "striate/spectrum.hpp"

namespace striate {

// Calls use(index, spectrum) for each image.
template <class Use>
void for_spectra(const BankPlan& plan, std::span<const Image> images, const Execution& execution,
                 const Use& use) {
  for_batch("image", std::ssize(images), plan.shape().size(), execution,
            [&](Index index) { use(index, Spectrum(plan, images[index], execution)); });
}

}  // namespace striate
