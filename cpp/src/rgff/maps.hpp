// Whole energy maps from the engine's tiles.
#pragma once

#include <functional>
#include <span>

#include "striate/spectrum.hpp"

namespace striate::rgff {

struct EnergyMap {
  int filter = 0;
  View<const float> values;  // in units of Spectrum::scale()
  float peak = 0;
  double power = 0;
};

// Visits the chosen filters' maps (all, if none is chosen), on several threads at once.
void for_energy_maps(const Spectrum& spectrum, std::span<const int> filters,
                     const Execution& execution,
                     const std::function<void(const EnergyMap&)>& visit);

// A sink that passes its tiles to a function.
template <class Take>
class TileSink : public Sink {
 public:
  explicit TileSink(Take take) : take_(take) {}
  void take(const Tile& tile) override { take_(tile); }

 private:
  Take take_;
};

}  // namespace striate::rgff
