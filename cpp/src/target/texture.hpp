// The parts of distinctness that come from log-Gabor energy.
#pragma once

#include "target/picture.hpp"

namespace striate::target {

struct Texture {
  // The mean of z^2 over orientations, where z is the target's log luminance energy in standard
  // deviations of that of the surround's patches. Too smooth counts as much as too rough.
  double oddness = 0;
  // The mean over channels and scales of the surround's log energy at its quietest orientation.
  // Bark and grass, which run one way, hide a target less than their contrast suggests.
  double clutter = 0;
};

Texture texture(const Picture& opponent, const Marks& target, const Marks& surround,
                const Execution& execution);

}  // namespace striate::target
