// What congruency and symmetry take from the whole image: a floor, and a bound on stuck pixels.
#pragma once

#include "striate/congruency_parts.hpp"
#include "striate/spectrum.hpp"

namespace striate {

// The range that sets the floor: the usual one, so that a few bright spots hide no faint edge, but
// not so far below the whole that the filters' error would show. Where almost all of the image is
// flat, those spots are the picture.
double guarded_range(const PhaseLevels& levels);

// Just above the filters' error, so that flat regions stay at zero. In the image's units.
inline double phase_floor(const PhaseLevels& levels) { return 1e-4 * guarded_range(levels); }

// A window's spectrum and extremes, once its stuck pixels are drawn in toward the usual range.
class TamedSpectrum {
 public:
  // `known` is null, or the window's own spectrum, which serves unless a pixel is stuck.
  TamedSpectrum(const BankPlan& plan, const ImagePart& part, const Spectrum* known,
                const Execution& execution);

  [[nodiscard]] const Spectrum& spectrum() const { return known_ != nullptr ? *known_ : own_; }
  [[nodiscard]] std::pair<double, double> extremes() const { return extremes_; }

 private:
  const Spectrum* known_ = nullptr;
  Spectrum own_;
  std::pair<double, double> extremes_;
};

}  // namespace striate
