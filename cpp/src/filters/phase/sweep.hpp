// The sweep that congruency and symmetry share: orientation by orientation, and scale by scale.
//
// The finest scale gives the orientation's noise threshold. It and the next scales are stored, and
// each row of the coarsest is handed to the measure with them, while it is still in cache.
#pragma once

#include "filters/phase/kernels.hpp"
#include "striate/congruency_parts.hpp"

namespace striate {

class PhaseMeasure {
 public:
  virtual ~PhaseMeasure() = default;
  [[nodiscard]] virtual int sums() const = 0;  // how many it keeps for each pixel
  // The row starts at (y, x) of the maps. Different rows come from several threads at once.
  virtual void add(const PhaseRow& row, int orientation, Index y, Index x) const = 0;
};

// As in CongruencySettings; `used` is the maps' noise_threshold.
struct NoiseRule {
  double k;
  Mask mask;
  std::span<const double> fixed;
  std::span<double> used;
};

// Checks the bank, and the rule for maps of this shape.
void require_phase_settings(const LogGaborBank& bank, const NoiseRule& noise, Shape shape);

// Measures the part's core, which starts at (top, left) of the maps. `known` is the window's
// spectrum, or null.
void sweep_part(const BankPlan& plan, const ImagePart& part, const Spectrum* known,
                const NoiseRule& noise, const PhaseMeasure& measure, Index top, Index left,
                const Execution& execution);

// Measures an image, in tiles if it is large (tiles.cpp).
void sweep_image(const BankPlan& plan, const Image& image, const Spectrum* known,
                 const NoiseRule& noise, Index tile_above, const PhaseMeasure& measure,
                 const Execution& execution);

}  // namespace striate
