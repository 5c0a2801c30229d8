// The standard VP_T's view of a map: statistics in overlapping windows, one about each 8 x 8 cell.
#pragma once

#include "image/pixels.hpp"
#include "striate/vp.hpp"

namespace striate::rgff {

// What every comparison of two scenes needs of them.
void require_one_size(Shape scene, Shape empty, Blank blank);
void require_luminance(double mean);

// The sums over a pattern's filters of their saturated parts and magnitudes.
struct PatternSums {
  View<const float> even;
  View<const float> odd;
  View<const float> energy;
  Index filters = 0;
};

// T1-T5 in each window.
FeatureLists window_features(const PatternSums& pattern, const Execution& execution);

// Each window's mean light l, in units of `luminance`, as l / (1 + |l|).
std::vector<float> window_light(const Image& image, const Survey& levels, double luminance,
                                const Execution& execution);

// Each window's red less green, and yellow less blue, as shares of its summed channels.
std::array<std::vector<float>, 2> window_colours(const Image& image, const Survey& levels,
                                                 double luminance, const Execution& execution);

// The standard deviation of a feature over the windows, leaving out those that a blank reaches.
class WindowDeviation {
 public:
  WindowDeviation(Blank blank, const Execution& execution);
  // Also leaves out the windows where the target changes these values most, up to half of all.
  // What lies beneath a target masks nothing, and may be the seam of a painted fill.
  [[nodiscard]] WindowDeviation around_target(std::span<const float> scene,
                                              std::span<const float> empty) const;
  double operator()(std::span<const float> values) const;

 private:
  std::vector<std::uint8_t> counted_;  // 1 for each window that counts; empty if all do
};

}  // namespace striate::rgff
