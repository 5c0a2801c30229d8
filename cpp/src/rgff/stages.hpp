// Parts of the stages that VP_T puts together in another way.
#pragma once

#include "rgff/maps.hpp"
#include "striate/rgff.hpp"

namespace striate::rgff {

// Which of a filter's peaks are kept.
struct PeakChoice {
  Index most = 0;
  bool spread = false;  // evenly over their ranks, instead of the strongest
};

// scan_filters. `also` sees each map, if it is given.
Activity scan(const Spectrum& spectrum, PeakChoice choice, const Execution& execution,
              const std::function<void(const EnergyMap&)>& also = nullptr);

// Equation 4, in place, for each filter's energies at `points` points. If `damped`, the mean of the
// denominator is added to it.
void normalise_energies(std::vector<float>& energies, Index points, bool damped);

}  // namespace striate::rgff
