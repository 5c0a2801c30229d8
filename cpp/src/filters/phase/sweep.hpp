// The sweep that congruency and symmetry share: orientation by orientation, and scale by scale.
//
// The finest scale gives the orientation's noise threshold. The measure keeps what it needs of that
// and the next scales, and gets it back with each row of the coarsest, which is never stored.
#pragma once

#include "filters/phase/kernels.hpp"
#include "striate/congruency_parts.hpp"

namespace striate {

class PhaseMeasure {
 public:
  virtual ~PhaseMeasure() = default;
  // The runs that it needs for each row: over all orientations, and for one's finer scales.
  [[nodiscard]] virtual int sums() const = 0;
  [[nodiscard]] virtual int kept_runs(int scales) const = 0;
  // Keeps what it needs of one row of any scale but the coarsest. The finest comes first.
  virtual void keep(int scale, const float* even, const float* odd, View<float> runs) const = 0;
  // The row starts at (y, x) of the maps. Different rows come from several threads at once.
  virtual void add(const PhaseRow& row, int orientation, Index y, Index x) const = 0;
};

// Copies a row's two parts to the first two of these runs, and clears their padding.
void copy_parts(const float* even, const float* odd, View<float> runs);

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
